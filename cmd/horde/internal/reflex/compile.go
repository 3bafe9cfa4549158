package reflex

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/internal/suggest"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/create"
)

// A Plan is a checked Spec. It is immutable.
type Plan struct {
	// Source has the robot's options with Stop and MaxSpeed filled in.
	Source sensors.Options

	reported   []named
	rules      []rule
	weights    []*signal.Expr // of the driving policy, by action; nil if there is none
	actions    []command
	resume     command
	needs      []need // the GVFs that anything sent depends on
	reads      []int  // and the sensors
	staleAfter time.Duration
}

type named struct {
	gvf  int
	name string
}

type need struct {
	gvf         int
	quarantined string // says so
}

// A command is ready for the wire. The zero value is none.
type command struct {
	wire   []byte
	action int // -1 unless it names one
}

type rule struct {
	name    string
	when    *signal.Expr
	gvfs    []int // that it reads, itself or through a warning
	send    []command
	every   int // steps from the start of send to its next start
	release command
}

type compiler struct {
	Spec
	Robot
	plan  *Plan
	scope *signal.Scope
}

func mistake(key, format string, args ...any) error { return &Error{key, fmt.Errorf(format, args...)} }

// Compile checks a spec against its robot. Its error is an [*Error].
func Compile(spec Spec, robot Robot) (*Plan, error) {
	c := compiler{Spec: spec, Robot: robot, plan: &Plan{}}
	c.scope = signal.NewScope(robot.Horde.Sensors, robot.Horde.Actions, c.need).WithWarnings(c.needWarning)
	for _, step := range []func() error{c.limits, c.safety, c.drive, c.reflexes, c.predictions} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	c.plan.Source = c.Source
	return c.plan, nil
}

// need looks up a GVF, and notes that what is sent depends on it.
func (c *compiler) need(name string) (int, bool) {
	for i := range c.Horde.GVFs {
		if c.Horde.GVFs[i].Name == name {
			c.plan.needs = append(c.plan.needs, need{i, fmt.Sprintf("the GVF %q is quarantined", name)})
			return i, true
		}
	}
	return 0, false
}

// needWarning looks up a warning, and notes that what is sent depends on its GVF.
func (c *compiler) needWarning(name string) (int, error) {
	var names []string
	for i, w := range c.Horde.Warnings {
		if w.Name == name {
			c.need(w.GVF())
			return i, nil
		}
		names = append(names, w.Name)
	}
	return 0, suggest.Unknown("warning", name, names)
}

// expression compiles source, and notes that what is sent depends on its sensors.
func (c *compiler) expression(source string) (*signal.Expr, error) {
	expr, err := c.scope.Compile(source)
	if err == nil {
		c.plan.reads = append(c.plan.reads, expr.Sensors()...)
	}
	return expr, err
}

// maxRules bounds the reflexes, and the predictions that are sent.
const maxRules = 256

func (c *compiler) limits() error {
	period := c.Source.Period
	switch {
	case len(c.Reflexes) > maxRules:
		return mistake("reflexes", "%d are listed; the limit is %d", len(c.Reflexes), maxRules)
	case len(c.Predictions) > maxRules:
		return mistake("predictions", "%d are listed; the limit is %d", len(c.Predictions), maxRules)
	case c.MaxSpeed < 0:
		return mistake("max_speed", "must be positive")
	case c.Source.Format == sensors.Create && c.MaxSpeed > create.MaxSpeed:
		return mistake("max_speed", "a Create goes no faster than %d mm/s", create.MaxSpeed)
	case c.StaleAfter != 0 && c.StaleAfter <= max(period, time.Millisecond):
		return mistake("stale_after", "must be longer than a step, or the robot would stop between frames")
	}
	c.MaxSpeed = cmp.Or(c.MaxSpeed, sensors.DefaultMaxSpeed)
	if c.Source.Format == sensors.Create {
		c.Source.MaxSpeed = c.MaxSpeed
	}
	c.plan.staleAfter = cmp.Or(c.StaleAfter, max(leastStaleAfter, staleSteps*period))
	for _, name := range slices.Sorted(maps.Keys(c.Commands)) {
		if _, err := c.command("commands."+name, name); err != nil {
			return err
		}
	}
	return nil
}

// safety gives a stop to any robot that is sent commands.
func (c *compiler) safety() (err error) {
	if c.Stop == "" && c.Resume == "" && !c.Drive && len(c.Reflexes) == 0 {
		return nil
	}
	stop := cmp.Or(c.Stop, defaultStop)
	if _, err := c.command("stop", stop); err != nil {
		return err
	}
	c.Source.Stop, c.Source.StaleAfter = c.text(stop), c.plan.staleAfter
	if err := c.Source.Validate(); err != nil {
		return mistake("", "a Create that is sent commands must also report its mode: %w", err)
	}
	c.plan.resume, err = c.optionalCommand("resume", c.Resume)
	return err
}

func (c *compiler) drive() error {
	if !c.Drive {
		return nil
	}
	for action, source := range c.Horde.Behavior.Policy.Weights {
		weight, err := c.expression(source)
		if err != nil {
			return mistake("", "behavior.policy: %w", err)
		}
		command, err := c.command("commands", c.Horde.Actions[action])
		if err != nil {
			return err
		}
		c.plan.weights, c.plan.actions = append(c.plan.weights, weight), append(c.plan.actions, command)
	}
	return nil
}

func (c *compiler) reflexes() error {
	for i, r := range c.Reflexes {
		key := fmt.Sprintf("reflexes[%d]", i)
		compiled, err := c.rule(key, r)
		if err != nil {
			return err
		}
		compiled.name = cmp.Or(r.Name, strconv.Itoa(i+1))
		if slices.ContainsFunc(c.plan.rules, func(other rule) bool { return other.name == compiled.name }) {
			return mistake(key+".name", "an earlier reflex has the same name")
		}
		c.plan.rules = append(c.plan.rules, compiled)
	}
	return nil
}

func (c *compiler) rule(key string, r Reflex) (compiled rule, err error) {
	switch {
	case r.When == "":
		return compiled, mistake(key+".when", `give the condition, such as prediction("bump_soon") > 0.5`)
	case len(r.Send) == 0:
		return compiled, mistake(key+".send", "give the command to send")
	case r.Every < 0:
		return compiled, mistake(key+".every", "must be positive")
	case r.Every > 0 && c.Source.Period == 0:
		return compiled, mistake(key+".every", "needs source.period, to turn the time into steps")
	case r.Every > 0:
		compiled.every = int(min(math.Ceil(float64(r.Every)/float64(c.Source.Period)), math.MaxInt32))
	}
	compiled.every = max(compiled.every, len(r.Send))
	earlier := len(c.plan.needs)
	if compiled.when, err = c.expression(r.When); err != nil {
		return compiled, &Error{key + ".when", err}
	}
	for _, need := range c.plan.needs[earlier:] {
		compiled.gvfs = append(compiled.gvfs, need.gvf)
	}
	for i, name := range r.Send {
		command, err := c.command(fmt.Sprintf("%s.send[%d]", key, i), name)
		if err != nil {
			return compiled, err
		}
		compiled.send = append(compiled.send, command)
	}
	compiled.release, err = c.optionalCommand(key+".release", r.Release)
	return compiled, err
}

func (c *compiler) text(name string) string {
	if text, ok := c.Commands[name]; ok {
		return text
	}
	return name
}

var number = regexp.MustCompile(`0[xX][[:xdigit:]]+|\d+(\.\d+)?([eE]\+?\d+)?`)

// command encodes a name from Commands, or else the text itself. Nothing says which numbers in a
// robot's own commands are speeds, so the limit holds for all.
func (c *compiler) command(key, name string) (command, error) {
	text := c.text(name)
	for _, digits := range number.FindAllString(text, -1) {
		if speed, _, err := big.ParseFloat(digits, 0, 64, big.ToNearestEven); err != nil || speed.Cmp(big.NewFloat(float64(c.MaxSpeed))) > 0 {
			return command{}, mistake(key, "%s in %.80q is over the speed limit, %d; if that is safe, raise control.max_speed", digits, text, c.MaxSpeed)
		}
	}
	wire, err := c.Source.Encode(text)
	if err != nil {
		return command{}, &Error{key, err}
	}
	return command{wire, slices.Index(c.Horde.Actions, name)}, nil
}

func (c *compiler) optionalCommand(key, name string) (command, error) {
	if name == "" {
		return command{}, nil
	}
	return c.command(key, name)
}

func (c *compiler) predictions() error {
	if len(c.Predictions) > 0 && c.Source.Format == sensors.Create {
		return mistake("predictions", "a Create cannot read predictions; use reflexes")
	}
	lineLength := 0
	for i, name := range c.Predictions {
		key := fmt.Sprintf("predictions[%d]", i)
		gvf, ok := c.need(name)
		if !ok {
			return &Error{key, &signal.UnknownPredictionError{Name: name}}
		}
		// The line must split at spaces and colons, whatever the names are.
		label := strings.Map(func(r rune) rune {
			if r == ':' || r == ',' || unicode.IsSpace(r) || unicode.IsControl(r) {
				return '_'
			}
			return r
		}, name)
		c.plan.reported = append(c.plan.reported, named{gvf, label})
		lineLength += len(label) + len(":0.1234 ")
	}
	const bitsPerByte = 10 // with the start and stop bits
	serial := c.Source.URL != "" && !strings.Contains(c.Source.URL, "://")
	if room := int(float64(c.Source.Baud) / bitsPerByte * c.Source.Period.Seconds()); serial && c.Source.Period > 0 && lineLength > room {
		return mistake("predictions", "their line takes about %d bytes, but %d baud carries %d in a step; send fewer, shorten their names, or raise source.baud",
			lineLength, c.Source.Baud, room)
	}
	return nil
}

// Moves reports whether the plan sends commands, and so also stop.
func (p *Plan) Moves() bool { return p.Source.Stop != "" }

// Reads returns the sensors and GVFs that anything sent is worked out from.
func (p *Plan) Reads() (sensors, gvfs []int) {
	for _, need := range p.needs {
		gvfs = append(gvfs, need.gvf)
	}
	return p.reads, gvfs
}

// Heeds returns the GVFs that reflexes read.
func (p *Plan) Heeds() (gvfs []int) {
	for _, r := range p.rules {
		gvfs = append(gvfs, r.gvfs...)
	}
	return gvfs
}

// Describe says in a few words what is sent, or returns "" if nothing is.
func (p *Plan) Describe() string {
	var parts []string
	if p.weights != nil {
		parts = append(parts, "the actions of behavior.policy")
	}
	for _, r := range p.rules {
		parts = append(parts, "the reflex "+r.name)
	}
	for _, r := range p.reported {
		parts = append(parts, "the prediction "+r.name)
	}
	if p.Moves() {
		parts = append(parts, fmt.Sprintf("%q after %v without data", p.Source.Stop, p.staleAfter))
	}
	return strings.Join(parts, ", ")
}
