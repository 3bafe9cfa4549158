package grid

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/horde/horde/internal/simline"
)

// A Walk is what the robot does in a step for which it has no command.
type Walk uint8

// The walks, in the order of WalkNames.
const (
	Random  Walk = iota // each action with equal chance
	Forward             // advance; after a bump, turn left or right with equal chance
	None                // stand still
	Roam                // as Forward, but it also turns now and then, and so finds doors
)

// roamTurns is the chance that a roaming robot turns without a bump.
const roamTurns = 0.15

// WalkNames lists the walks by the names that options give them.
var WalkNames = []string{"random", "forward", "none", "roam"}

// Limits of the options.
const (
	MaxDelay = 1000            // steps
	MinRate  = simline.MinRate // frames a second
	MaxRate  = simline.MaxRate // frames a second
)

// DefaultRate is the frames a second of a robot whose user has no preference.
const DefaultRate = 50

// Options describe a robot. The zero value walks at random, without slip or noise, as fast as it is read.
type Options struct {
	Seed   uint64
	Slip   float64 // the chance that an action leaves the robot as it was
	Noise  float64 // the chance that each of touch, bump and goal is reported wrongly
	Walk   Walk
	Delay  int // steps by which commands take effect late
	Faults []Fault

	Rate  float64 // frames a second on the wire; 0 is as fast as they are read
	Steps uint64  // frames after which the wire ends; 0 is never
}

// A Fault is a change that the robot does not announce: a sensor jams or, if Jam is empty, a wall moves.
type Fault struct {
	After uint64 // the number of sound frames before it

	Jam     string // touch, bump or goal
	Reading bool   // what the jammed sensor reports

	Wall Point // see World.ToggleWall
}

func (o *Options) validate(w *World) error {
	switch {
	case !(o.Slip >= 0 && o.Slip < 1):
		return fmt.Errorf("slip is %v; it is a chance, at least 0 and below 1", o.Slip)
	case !(o.Noise >= 0 && o.Noise <= 1):
		return fmt.Errorf("noise is %v; it is a chance, from 0 to 1", o.Noise)
	case o.Delay < 0 || o.Delay > MaxDelay:
		return fmt.Errorf("delay is %d; use 0 to %d steps", o.Delay, MaxDelay)
	}
	if err := simline.CheckRate(o.Rate); err != nil {
		return err
	}
	for _, f := range o.Faults {
		if err := f.validate(w); err != nil {
			return err
		}
	}
	return nil
}

func (f Fault) validate(w *World) error {
	if f.Jam == "" && !w.contains(f.Wall) {
		return fmt.Errorf("wall %d,%d is outside the map, which is %d by %d", f.Wall.X, f.Wall.Y, w.Width(), w.Height())
	}
	if f.Jam != "" && !slices.Contains(bitNames[:], f.Jam) {
		return fmt.Errorf("%q cannot jam; the sensors that can are %s", f.Jam, strings.Join(bitNames[:], ", "))
	}
	return nil
}

var wallSyntax = regexp.MustCompile(`^(\d{1,9}),(\d{1,9})@(\d{1,18})$`)

// Set sets the option of this name from text, as a URL or a flag gives it. Each wall or jam adds a fault.
func (o *Options) Set(name, value string) error {
	var err error
	switch name {
	case "slip":
		o.Slip, err = simline.Number(name, value)
	case "noise":
		o.Noise, err = simline.Number(name, value)
	case "rate":
		o.Rate, err = simline.Number(name, value)
	case "seed":
		o.Seed, err = simline.Count(name, value)
	case "steps":
		o.Steps, err = simline.Count(name, value)
	case "delay":
		o.Delay, err = strconv.Atoi(value)
		if err != nil {
			return fmt.Errorf("delay is %q; use a whole number of steps", value)
		}
	case "walk":
		walk := slices.Index(WalkNames, strings.ToLower(value))
		if walk < 0 {
			return fmt.Errorf("walk is %q; use one of %s", value, strings.Join(WalkNames, ", "))
		}
		o.Walk = Walk(walk)
	case "wall":
		parts := wallSyntax.FindStringSubmatch(value)
		if parts == nil {
			return fmt.Errorf("wall is %q; write X,Y@FRAMES, such as 5,3@1000", value)
		}
		o.Faults = append(o.Faults, Fault{Wall: Point{int(digits(parts[1])), int(digits(parts[2]))}, After: digits(parts[3])})
	case "jam":
		jam, ok := simline.ParseJam(value)
		if !ok || jam.Reading > 1 {
			return fmt.Errorf("jam is %q; write SENSOR:READING@FRAMES, such as touch:1@1000", value)
		}
		o.Faults = append(o.Faults, Fault{Jam: jam.Field, Reading: jam.Reading == 1, After: jam.After})
	default:
		return fmt.Errorf("a grid world has no option %q; it has seed, slip, noise, walk, delay, rate, steps, wall and jam", name)
	}
	return err
}

// digits converts what a pattern has already found to be a number in range.
func digits(text string) uint64 {
	n, _ := strconv.ParseUint(text, 10, 64)
	return n
}

// Scheme begins the URL of a simulated robot.
const Scheme = simline.Scheme

// IsURL reports whether a source's URL names the simulator.
func IsURL(rawURL string) bool { return simline.IsURL(rawURL) }

// ParseURL reads and checks a URL such as sim://office?slip=0.1&seed=3 or sim://maps/flat.txt. Unless
// the URL gives a rate, frames come once a period, or at DefaultRate if period is zero.
func ParseURL(rawURL string, period time.Duration) (*World, Options, error) {
	name, settings, err := simline.ParseURL(rawURL)
	if err != nil {
		return nil, Options{}, err
	}
	return Configure(name, settings, period)
}

// Configure is ParseURL for a world's name and the settings that would follow it.
func Configure(name string, settings url.Values, period time.Duration) (*World, Options, error) {
	w, err := Load(name)
	if err != nil {
		return nil, Options{}, err
	}
	options := Options{Rate: DefaultRate}
	if period > 0 {
		options.Rate = float64(time.Second) / float64(period)
	}
	if err := simline.Apply(settings, options.Set); err != nil {
		return nil, Options{}, err
	}
	return w, options, options.validate(w)
}
