package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
)

// A Warning is on while an event is likely. The horde chooses its question and its threshold.
type Warning struct {
	Name   string
	Of     string        // an expression over sensors; an event is its onset
	Within time.Duration // how far ahead to look
	Catch  float64       // the share of events to catch; zero is DefaultCatch
	Lead   time.Duration // by how long it must come before an event to catch it; zero is half of Within
}

// Limits and defaults of warnings.
const (
	MaxWarnings          = 16
	MaxWarningSteps      = 10_000 // in Within
	MaxWarningNameLength = question.MaxNameLength - len(warningSuffix)
	DefaultCatch         = 0.95
)

const warningSuffix = "/chance"

// GVF returns the name of the GVF that the warning reads.
func (w Warning) GVF() string { return w.Name + warningSuffix }

// WithDefaults returns the warning with its Catch and Lead filled in.
func (w Warning) WithDefaults() Warning {
	w.Catch, w.Lead = cmp.Or(w.Catch, DefaultCatch), cmp.Or(w.Lead, w.Within/2)
	return w
}

// A WarningError is a mistake in one of Spec.Warnings.
type WarningError struct {
	Index int
	Name  string
	Field string // name, of, within, catch or lead; empty for the warning as a whole
	Err   error
}

func (e *WarningError) Error() string {
	return fmt.Sprintf("%s: %v", strings.TrimSpace(fmt.Sprintf("warning %.80q %s", e.Name, e.Field)), e.Err)
}

func (e *WarningError) Unwrap() error { return e.Err }

// WithWarningGVFs checks the warnings, and returns the spec with the GVF of each after its own, unless it is
// there already. A horde does this itself; it is for a caller that must know the GVFs beforehand.
func (s Spec) WithWarningGVFs() (Spec, error) {
	s.GVFs = slices.Clip(s.GVFs)
	for i, w := range s.Warnings {
		field, err := s.checkWarning(i)
		if err == nil {
			field, err = s.addGVF(w)
		}
		if err != nil {
			return s, &WarningError{i, w.Name, field, err}
		}
	}
	return s, nil
}

func (s *Spec) checkWarning(i int) (field string, err error) {
	w := s.Warnings[i]
	switch {
	case i >= MaxWarnings:
		return "", fmt.Errorf("%d are listed; the limit is %d", len(s.Warnings), MaxWarnings)
	case strings.TrimSpace(w.Name) == "":
		return "name", errors.New("a warning needs a name")
	case strings.ContainsFunc(w.Name, unicode.IsControl) || !utf8.ValidString(w.Name):
		return "name", fmt.Errorf("%.80q has a control character in it", w.Name)
	case len(w.Name) > MaxWarningNameLength:
		return "name", fmt.Errorf("it is %d bytes long; the limit is %d", len(w.Name), MaxWarningNameLength)
	case slices.ContainsFunc(s.Warnings[:i], func(other Warning) bool { return other.Name == w.Name || other.Name == w.GVF() }):
		return "name", errors.New("an earlier warning has the same name")
	case s.findGVF(w.Name) >= 0:
		return "name", fmt.Errorf("a GVF is named %q too; choose another", w.Name)
	case w.Of == "":
		return "of", errors.New("say what to warn of, as in of: bump")
	case w.Within <= 0:
		return "within", errors.New("say how far to look ahead, as in within: 600ms")
	case s.Period <= 0:
		return "within", errors.New("a time needs the period of one step, which is not set")
	case w.Within < s.Period:
		return "within", fmt.Errorf("%v is shorter than the period, %v", w.Within, s.Period)
	case w.Within/s.Period > MaxWarningSteps:
		return "within", fmt.Errorf("%v is %d steps; the limit is %d", w.Within, w.Within/s.Period, MaxWarningSteps)
	case w.Lead != 0 && (w.Lead < s.Period || w.Lead > w.Within):
		return "lead", fmt.Errorf("%v is not between the period, %v, and within, %v", w.Lead, s.Period, w.Within)
	case !(w.Catch >= 0 && w.Catch <= 1):
		return "catch", fmt.Errorf("%g is not a share above 0 and at most 1, such as 0.9", w.Catch)
	}
	return "", nil
}

func (s *Spec) addGVF(w Warning) (field string, err error) {
	of, err := signal.NewScope(s.Sensors, s.Actions, nil).Compile(w.Of)
	if err != nil {
		return "of", err
	}
	if _, constant := of.Constant(); constant {
		return "of", fmt.Errorf("%.80q never changes, so it has no onset", w.Of)
	}
	chance := question.Question{Name: w.GVF(), Chance: []string{w.Of}, Horizon: []time.Duration{w.Within}}
	gvfs, err := question.Expand([]question.Question{chance}, s.Period, s.Sensors, s.Actions)
	if err != nil {
		return "of", errors.Unwrap(err)
	}
	wanted, at := gvfs[0], s.findGVF(w.GVF())
	if at < 0 {
		s.GVFs = append(s.GVFs, wanted)
		return "", nil
	}
	if has := s.GVFs[at]; has.Cumulant != wanted.Cumulant || has.Gamma != wanted.Gamma || has.Until != wanted.Until {
		return "name", fmt.Errorf("the warning needs the name %q for its GVF, and another has it", w.GVF())
	}
	return "", nil
}

func (s *Spec) findGVF(name string) int {
	return slices.IndexFunc(s.GVFs, func(gvf question.GVF) bool { return gvf.Name == name })
}
