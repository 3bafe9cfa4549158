// Package question is the language in which a horde is asked things. A [Question] is a short form
// for one or more general value functions, and [Expand] spells it out as [GVF] values.
package question

import (
	"errors"
	"fmt"
	"time"

	"github.com/horde/horde/horde/signal"
)

// Limits on questions.
const (
	MaxGVFs         = 1 << 22 // that all questions together may make
	MaxNameLength   = 256     // bytes in a GVF's name
	MaxDepth        = 32      // actions in a sequence
	MaxHorizonSteps = 1e6     // beyond this, float32 cannot tell 1-γ to within a few percent
)

// A Question stands for one or more GVFs: its lists multiply out, the last varying fastest, in the
// order subject, horizon or gamma, until, policy. One GVF takes the question's name. Several add
// their value from each list that has more than one, as in "soon/bump/100ms".
//
// Exactly one of the first six lists is the subject. Its entries are expressions, or "all" for
// every sensor, or a pattern such as "ir*" for the sensors whose names begin that way.
type Question struct {
	Name string `yaml:"name,omitempty"`

	// Cumulant asks for the discounted sum of a signal.
	Cumulant []string `yaml:"cumulant,omitempty"`
	// Average asks for a signal's coming average: a Cumulant that is reported as an average.
	Average []string `yaml:"average,omitempty"`
	// Chance asks how likely an event is: the expected γ^(k-1) if it first happens k steps from
	// now. A frame where Until holds and the event does not ends the question with 0.
	Chance []string `yaml:"chance,omitempty"`
	// TimeUntil asks for the seconds to the next frame with an event. γ is 1 unless it is given.
	TimeUntil []string `yaml:"time_until,omitempty"`
	// Most asks for the greatest discounted sum of a signal that any policy could get.
	Most []string `yaml:"most,omitempty"`
	// Outcome asks for a signal's value after each sequence of 1 to Depth actions. Policy lists the
	// actions to use, by default all. The GVFs form a TD network: each has γ = 0, takes its first
	// action, and predicts what the rest of its sequence predicts on the next frame.
	Outcome []string `yaml:"outcome,omitempty"`
	Depth   int      `yaml:"depth,omitempty"`

	Horizon []time.Duration `yaml:"horizon,omitempty"` // γ = 1 - period/horizon
	Gamma   []string        `yaml:"gamma,omitempty"`   // expressions, in place of Horizon
	Until   []string        `yaml:"until,omitempty"`   // expressions; γ is 0 on a frame where one holds, and by default 1 elsewhere
	Policy  []Target        `yaml:"policy,omitempty"`

	// These have no YAML keys: a config must tell a value left out from the zero one, so it reads them itself.
	Report   Report   `yaml:"-"`
	Learning Learning `yaml:"-"`
}

// Report says in what form a prediction is published.
type Report uint8

// An average needs a constant γ below 1. With Until, the frames after the end count as zeros.
const (
	ReportSum     Report = iota // the return G
	ReportAverage               // (1-γ)G, in the cumulant's own units
)

// ReportNames lists the reports' names in the order of their values.
var ReportNames = []string{"sum", "average"}

// An Error is a mistake in one of the questions given to [Expand].
type Error struct {
	Index int    // of the question
	Field string // in snake case, as in "time_until"; empty for the question as a whole
	Item  int    // position in the field's list, or -1
	Err   error
}

func (e *Error) Error() string {
	if e.Field == "" {
		return fmt.Sprintf("question %d: %v", e.Index+1, e.Err)
	}
	return fmt.Sprintf("question %d: %s: %v", e.Index+1, e.Field, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func mistake(field string, item int, format string, args ...any) *Error {
	return &Error{Field: field, Item: item, Err: fmt.Errorf(format, args...)}
}

// CountGVFs checks the questions and returns how many GVFs [Expand] would make, without making them.
func CountGVFs(questions []Question, period time.Duration, sensors []signal.Sensor, actions []string) (int, error) {
	set, err := Resolve(questions, period, sensors, actions)
	if err != nil {
		return 0, err
	}
	return set.Count(), nil
}

// Expand returns the GVFs that the questions stand for, in order. period is the time of one step;
// it may be zero if no question speaks of time. Errors are of type [*Error].
func Expand(questions []Question, period time.Duration, sensors []signal.Sensor, actions []string) ([]GVF, error) {
	set, err := Resolve(questions, period, sensors, actions)
	if err != nil {
		return nil, err
	}
	return set.Expand()
}

// A Set is a list of checked questions. It is small, however many GVFs it stands for.
type Set struct {
	families []*family
	count    int
}

// Resolve is the first half of [Expand], for a caller that must know the count before it spends the memory.
func Resolve(questions []Question, period time.Duration, sensors []signal.Sensor, actions []string) (*Set, error) {
	// Which GVFs exist is not known yet, so horde.Measure is left to check the names of predictions.
	r := resolver{signal.NewScope(sensors, actions, func(string) (int, bool) { return 0, true }), period}
	families := make([]*family, len(questions))
	named := make(map[string]bool, len(questions))
	total := 0.0 // a float cannot overflow, and is exact far beyond the limit
	for i := range questions {
		q := &questions[i]
		f, err := r.resolve(q)
		if err != nil {
			err.Index = i
			return nil, err
		}
		if named[q.Name] {
			return nil, &Error{i, "name", -1, errors.New("an earlier question has the same name")}
		}
		total += f.count()
		if total > MaxGVFs {
			return nil, &Error{i, "", -1, fmt.Errorf("this brings the number of GVFs to %.15g; the limit is %d", total, MaxGVFs)}
		}
		longest := f.longestName()
		if longest > MaxNameLength {
			return nil, &Error{i, "name", -1, fmt.Errorf("a GVF's name would be %d bytes long; the limit is %d", longest, MaxNameLength)}
		}
		families[i], named[q.Name] = f, true
	}
	return &Set{families, int(total)}, nil
}

// Count returns the number of GVFs that the set stands for.
func (s *Set) Count() int { return s.count }

// Expand makes the GVFs. It fails only if two would have the same name.
func (s *Set) Expand() ([]GVF, error) {
	out := expansion{gvfs: make([]GVF, 0, s.count), labels: make([]Labels, 0, s.count)}
	names := make(map[string]struct{}, s.count)
	for i, f := range s.families {
		first := len(out.gvfs)
		f.expand(&out)
		for j := first; j < len(out.gvfs); j++ {
			names[out.gvfs[j].Name] = struct{}{}
			if len(names) <= j {
				return nil, &Error{i, "name", -1, fmt.Errorf("two GVFs would be named %q", out.gvfs[j].Name)}
			}
		}
	}
	return out.gvfs, nil
}
