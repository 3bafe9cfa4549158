package room

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/horde/horde/internal/simline"
)

// Options describe a robot. The zero value is that of sim://room?rate=0.
type Options struct {
	Seed    uint64
	Dropout *float64 // the share of range readings that are lost; nil is DefaultDropout
	Jams    []Jam
	Parks   []Span

	Rate     float64 // frames a second on the wire; 0 is as fast as they are read
	Steps    uint64  // frames after which the wire ends; 0 is never
	LockStep bool    // in place of Rate, a frame for each line of predictions from the daemon
}

// A Jam makes the sensor of a Field on the wire stick at a Reading, After so many sound frames. The robot
// does not announce it, and its own firmware is misled too.
type Jam = simline.Jam

// A Span is the steps from From up to but not including To, counted from 0.
type Span struct{ From, To uint64 }

// Configure reads and checks the settings of a URL such as sim://room?seed=3&park=3000-6000. Unless they
// give a rate, the robot runs in real time.
func Configure(settings url.Values) (Options, error) {
	options := Options{Rate: stepsPerSecond}
	if err := simline.Apply(settings, options.set); err != nil {
		return Options{}, err
	}
	return options, simline.CheckRate(options.Rate)
}

func (o *Options) set(name, value string) error {
	var err error
	switch name {
	case "seed":
		o.Seed, err = simline.Count(name, value)
	case "steps":
		o.Steps, err = simline.Count(name, value)
	case "rate":
		o.Rate, err = simline.Number(name, value)
	case "lockstep":
		o.LockStep, err = strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("lockstep is %q; use true or false", value)
		}
	case "dropout":
		return o.setDropout(value)
	case "jam":
		return o.addJam(value)
	case "park":
		return o.addPark(value)
	default:
		return fmt.Errorf("the room has no option %q; it has seed, dropout, park, jam, rate, lockstep and steps", name)
	}
	return err
}

func (o *Options) setDropout(value string) error {
	share, err := strconv.ParseFloat(value, 64)
	if err != nil || !(share >= 0 && share <= 1) {
		return fmt.Errorf("dropout is %q; it is a share, from 0 to 1", value)
	}
	o.Dropout = &share
	return nil
}

// largestReadings holds those of the fields that can jam, which come first in fieldNames.
var largestReadings = [...]int{NoEcho, NoEcho, NoEcho, 1, 1, 65535, 65535}

func (o *Options) addJam(value string) error {
	jam, ok := simline.ParseJam(value)
	if !ok {
		return fmt.Errorf("jam is %q; write SENSOR:READING@FRAMES, such as range_front:500@1000", value)
	}
	sensors := fieldNames[:len(largestReadings)]
	field := slices.Index(sensors, jam.Field)
	if field < 0 {
		return fmt.Errorf("%q cannot jam; the sensors that can are %s", jam.Field, strings.Join(sensors, ", "))
	}
	if jam.Reading > largestReadings[field] {
		return fmt.Errorf("%s cannot read %d; use 0 to %d", jam.Field, jam.Reading, largestReadings[field])
	}
	o.Jams = append(o.Jams, jam)
	return nil
}

func (o *Options) addPark(value string) error {
	first, second, _ := strings.Cut(value, "-")
	from, fromErr := strconv.ParseUint(first, 10, 64)
	to, toErr := strconv.ParseUint(second, 10, 64)
	if fromErr != nil || toErr != nil || from >= to {
		return fmt.Errorf("park is %q; write FROM-TO in frames, the lower first, such as 30000-60000", value)
	}
	o.Parks = append(o.Parks, Span{from, to})
	return nil
}
