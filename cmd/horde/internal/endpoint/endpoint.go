// Package endpoint says what a source's URL leads to: a robot, or one of the simulators. It is the only
// place in the daemon that resolves sim://.
package endpoint

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/horde/horde/internal/simline"
	"github.com/horde/horde/sensors"
)

// Simulated reports whether the URL leads to a simulator.
func Simulated(url string) bool { return simline.IsURL(url) }

// CheckForm refuses a malformed URL without touching any file. It lets the URL be left out, since a replay
// has none and --source may give it.
func CheckForm(url string) error {
	if url == "" || Simulated(url) {
		return nil
	}
	_, err := Check(url)
	return err
}

// Check refuses a URL that could never be opened. It returns a grid world's map, and nil for anything else.
func Check(url string) (world []string, err error) {
	if !Simulated(url) {
		_, err = sensors.Transport(url, sensors.DefaultBaud)
		return nil, err
	}
	simulator, err := parseSimulator(url, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	return simulator.Map, nil
}

// Connect returns the URL's sensors.Options.Connect, which is nil if package sensors opens it unaided.
func Connect(url string, period time.Duration) func(context.Context) (io.ReadWriteCloser, error) {
	if !Simulated(url) {
		return nil
	}
	return func(context.Context) (io.ReadWriteCloser, error) {
		simulator, err := parseSimulator(url, period)
		if err != nil {
			return nil, err
		}
		return simulator.Open()
	}
}
