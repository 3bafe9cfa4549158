// Package reflex decides what goes back to the robot: predictions, the commands of reflexes, the
// actions of a driving policy, and stop when those can no longer be trusted.
package reflex

import (
	"time"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/sensors"
)

// A Spec is the control section of a config. The zero value sends nothing.
type Spec struct {
	Predictions []string          `yaml:"predictions"` // GVFs to write to the line at each step
	Reflexes    []Reflex          `yaml:"reflexes"`    // the first that holds has control
	Commands    map[string]string `yaml:"commands"`    // the text to send for an action or any other name

	// Counterfactual, which is the default, has a GVF that a reflex reads ask what would happen if none fired.
	Counterfactual *bool `yaml:"counterfactual"`

	Stop       string        `yaml:"stop"`
	Resume     string        `yaml:"resume"` // sent with the first good frame, and the first after a stop
	StaleAfter time.Duration `yaml:"stale_after"`
	MaxSpeed   int           `yaml:"max_speed"` // bounds every number in a command
}

// A Reflex sends commands when its condition begins to hold.
type Reflex struct {
	Name    string        `yaml:"name"`
	When    string        `yaml:"when"`
	Send    []string      `yaml:"send"`    // one command a step
	Every   time.Duration `yaml:"every"`   // between repeats while the condition holds; by default no pause
	Release string        `yaml:"release"` // sent when it no longer does
}

// A Robot is what a Spec refers to.
type Robot struct {
	Horde  *horde.Spec // with the GVFs of its warnings
	Source sensors.Options
	Drive  bool // draw actions from the behaviour policy and send them
}

// The defaults.
const (
	defaultStop     = "stop"
	staleSteps      = 5
	leastStaleAfter = 250 * time.Millisecond
)

// An Error is a mistake in a Spec.
type Error struct {
	Key string // such as "reflexes[0].when"
	Err error
}

func (e *Error) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }
