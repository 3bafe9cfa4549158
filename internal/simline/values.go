package simline

import (
	"fmt"
	"regexp"
	"strconv"
)

// The limits of a rate other than 0, in frames a second.
const (
	MinRate = 0.001
	MaxRate = 1_000_000
)

// CheckRate refuses a rate that a Conn cannot keep.
func CheckRate(rate float64) error {
	if rate != 0 && !(rate >= MinRate && rate <= MaxRate) {
		return fmt.Errorf("rate is %v; use %v to %d frames a second, or 0 for as fast as they are read", rate, MinRate, MaxRate)
	}
	return nil
}

// Number reads the value of the setting with this name.
func Number(name, value string) (float64, error) {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is %q; use a number", name, value)
	}
	return number, nil
}

// Count is Number for a whole number that is not negative.
func Count(name, value string) (uint64, error) {
	count, err := strconv.ParseUint(value, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is %q; use a whole number, 0 or more", name, value)
	}
	return count, nil
}

// A Jam is a sensor that sticks.
type Jam struct {
	Field   string // its name on the wire
	Reading int
	After   uint64 // the number of sound frames before it
}

var jamSyntax = regexp.MustCompile(`^(\w+):(\d{1,9})@(\d{1,18})$`)

// ParseJam reads SENSOR:READING@FRAMES.
func ParseJam(value string) (jam Jam, ok bool) {
	parts := jamSyntax.FindStringSubmatch(value)
	if parts == nil {
		return Jam{}, false
	}
	// The pattern admits only numbers that fit.
	reading, _ := strconv.Atoi(parts[2])
	after, _ := strconv.ParseUint(parts[3], 10, 64)
	return Jam{Field: parts[1], Reading: reading, After: after}, true
}
