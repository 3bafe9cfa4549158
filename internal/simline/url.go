package simline

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Scheme begins the URL of a simulated robot.
const Scheme = "sim://"

// IsURL reports whether a source's URL names a simulator.
func IsURL(rawURL string) bool {
	return len(rawURL) >= len(Scheme) && strings.EqualFold(rawURL[:len(Scheme)], Scheme)
}

// ParseURL splits a URL such as sim://office?slip=0.1 into the name of its world and its settings.
func ParseURL(rawURL string) (world string, settings url.Values, err error) {
	if !IsURL(rawURL) {
		return "", nil, fmt.Errorf("%q does not begin with %s", rawURL, Scheme)
	}
	world, query, _ := strings.Cut(rawURL[len(Scheme):], "?")
	if world == "" {
		return "", nil, errors.New("the URL names no world; try sim://office or sim://room")
	}
	settings, err = url.ParseQuery(query)
	if err != nil {
		return "", nil, fmt.Errorf("the simulator's options: %w", err)
	}
	return world, settings, nil
}

// Apply passes each setting to set, with its name in lower case and always in the same order.
func Apply(settings url.Values, set func(name, value string) error) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		for _, value := range settings[name] {
			if err := set(strings.ToLower(name), value); err != nil {
				return err
			}
		}
	}
	return nil
}
