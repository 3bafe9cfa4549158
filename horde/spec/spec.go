// Package spec describes a horde, and the mistakes that a description can have.
// Package horde has an alias for every name here.
package spec

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
)

// A Spec describes a horde.
type Spec struct {
	Period   time.Duration // of one step; zero if unknown
	Sensors  []signal.Sensor
	Actions  []string
	Behavior Behavior
	Features []features.Spec // none gives automatic features over all sensors
	GVFs     []question.GVF
	Warnings []Warning // each adds a GVF after those

	Verification Verification
	Discovery    Discovery
	Experience   Experience

	Threads  int   // the most to use; zero uses as many as pay
	MaxBytes int64 // a larger horde is refused before it is allocated; zero is no limit
}

// Behavior says how the robot chooses its actions. Set one field, or none if that is unknown.
// Only GVFs whose policy leaves something to chance need it.
type Behavior struct {
	Policy      *question.Policy
	Probability string // expression for the chance of the action that led to the frame
}

// Verification says how predictions are checked against what then happens. The zero value checks them.
type Verification struct {
	Off bool

	// Window is about how many recent steps an error is averaged over. Zero picks a default.
	// A GVF with a long horizon gets a longer window.
	Window int
}

// Experience is a horde's store of past frames, from which it grows features and relearns.
// The zero value keeps one.
type Experience struct {
	Off bool

	// Bytes is its size. Zero is DefaultExperience, or less if Spec.MaxBytes leaves little room.
	Bytes int64
}

// Limits and default of Experience.Bytes.
const (
	MinExperience     = 1_000_000
	DefaultExperience = 30_000_000
	MaxExperience     = 1_000_000_000
)

// Discovery lets a horde ask questions of its own and use their answers as features. At each review it
// replaces those that do least for the errors of Spec.GVFs. They follow those in Horde.GVFs.
// The zero value is off. A step that reviews or replaces questions allocates.
type Discovery struct {
	Budget   int // how many, at most MaxDiscovered
	Interval int // steps between reviews; zero is DefaultReviewInterval
	Seed     uint64
}

// Limits and defaults of Discovery.
const (
	MaxDiscovered         = 64
	MinReviewInterval     = 500
	DefaultReviewInterval = 20_000
)

// Size is how large a horde is.
type Size struct {
	GVFs     int
	Features int
	Active   int // features that can be on at once
	Bytes    int64

	Experience int // frames that it can keep
}

// A GVFError is a mistake in one GVF of a Spec.
type GVFError struct {
	Index int
	Name  string
	Field string // name, cumulant, gamma, until, policy, scale, algorithm, alpha, alpha_h or lambda
	Err   error
}

func (e *GVFError) Error() string { return fmt.Sprintf("GVF %q: %s: %v", e.Name, e.Field, e.Err) }
func (e *GVFError) Unwrap() error { return e.Err }

// A BehaviorError is a mistake in Spec.Behavior.
type BehaviorError struct{ Err error }

func (e *BehaviorError) Error() string { return "behavior: " + e.Err.Error() }
func (e *BehaviorError) Unwrap() error { return e.Err }

// A TooLargeError refuses a horde that needs more than Spec.MaxBytes.
type TooLargeError struct {
	Size     Size
	MaxBytes int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s GVFs on %s features need %s of memory, but there is %s; use fewer GVFs or fewer features",
		humanize.Comma(int64(e.Size.GVFs)), humanize.Comma(int64(e.Size.Features)),
		humanize.IBytes(uint64(e.Size.Bytes)), humanize.IBytes(uint64(e.MaxBytes)))
}
