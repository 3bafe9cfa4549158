// Package plan compiles a spec: which signals each GVF reads, how it learns, its panel and its key.
//
// A [Plan] never changes. What does change with each frame is made from it, as often as is wanted,
// by [Plan.NewSignals], [Plan.NewEncoder] and [Plan.NewPool].
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/internal/auto"
	"github.com/horde/horde/horde/internal/control"
	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/internal/swift"
	"github.com/horde/horde/horde/internal/verify"
	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/horde/spec"
)

// A Plan is a checked and compiled spec: all of a horde that its steps do not change.
// Nothing writes to it once [New] returns, so hordes and goroutines may share it.
type Plan struct {
	Spec     spec.Spec      // as it was given, with the GVFs of its warnings
	GVFs     []question.GVF // the spec's, then a blank for each that may be discovered
	Wiring   []Wiring       // by GVF
	Layouts  []Layout       // by panel
	Warnings []Warning
	Size     spec.Size

	Fingerprint string     // of all features
	Norm        float32    // the bound on x·x
	Discovery   *Discovery // nil if it is off
	Growth      Growth
	Experience  experience.Shape

	featureSensors []int    // those that any feature reads
	definitions    []string // by sensor

	program  *program
	policies *policies
	control  *learner.Kind
}

// Wiring is where a GVF gets its signals, and how it learns.
type Wiring struct {
	Cumulant Slot
	Class
}

// A Class is what GVFs must have in common to share a trace.
type Class struct {
	Gamma, Rho            Slot
	TrueRho               Slot // π/μ, or if μ is unknown, whether the action was the target's
	BoundedRho            bool // Rho may be whether the action matched, in place of π/μ
	target                *target
	Kind                  *learner.Kind
	Alpha, AlphaH, Lambda float32
}

// New checks and compiles a spec. It keeps the spec's slices, which must not change.
func New(s spec.Spec) (*Plan, error) {
	s, err := s.WithWarningGVFs()
	if err != nil {
		return nil, err
	}
	if len(s.GVFs) == 0 {
		return nil, errors.New("a horde needs at least one GVF")
	}
	p := &Plan{Spec: s, GVFs: s.GVFs, Wiring: make([]Wiring, len(s.GVFs))}
	index := make(map[string]int, len(s.GVFs))
	for i := range s.GVFs {
		name := s.GVFs[i].Name
		index[name] = i
		if name == "" || len(index) <= i {
			return nil, p.mistake(i, "name", errors.New("every GVF needs a name of its own"))
		}
	}
	p.program = newProgram(signal.NewScope(s.Sensors, s.Actions, func(name string) (int, bool) {
		i, ok := index[name]
		return i, ok
	}))
	encoder, err := p.NewEncoder()
	if err != nil {
		return nil, err
	}
	p.policies, err = newPolicies(p.program, s.Behavior)
	if err != nil {
		return nil, err
	}
	// Cumulants come first, so that a list of them gets consecutive slots.
	for _, wire := range []func(int) (string, error){p.wireCumulant, p.wireContinuation, p.wireLearning} {
		for i := range s.GVFs {
			if field, err := wire(i); err != nil {
				return nil, p.mistake(i, field, err)
			}
		}
	}
	p.Size = spec.Size{Features: encoder.Size(), Active: encoder.Active()}
	p.Fingerprint, p.Norm = encoder.Fingerprint(), float32(encoder.Norm())
	if err := p.planDiscovery(); err != nil {
		return nil, err
	}
	p.program.seal()
	p.Layouts = p.layOut()
	p.featureSensors = encoder.Sensors()
	p.definitions, _, err = p.program.scope.Definitions()
	if err != nil {
		return nil, err
	}
	p.Size = p.measure()
	if err := p.planWarnings(); err != nil {
		return nil, err
	}
	if err := p.planExperience(encoder); err != nil {
		return nil, err
	}
	if s.MaxBytes > 0 && p.Size.Bytes > s.MaxBytes {
		return nil, &spec.TooLargeError{Size: p.Size, MaxBytes: s.MaxBytes}
	}
	return p, nil
}

// NewEncoder returns a fresh encoder of the spec's features. Discovered features follow those.
func (p *Plan) NewEncoder() (*features.Encoder, error) {
	return features.New(p.Spec.Features, p.program.scope)
}

func (p *Plan) mistake(gvf int, field string, err error) error {
	return &spec.GVFError{Index: gvf, Name: p.GVFs[gvf].Name, Field: field, Err: err}
}

func (p *Plan) wireCumulant(i int) (field string, err error) {
	gvf := &p.GVFs[i]
	if math.IsNaN(gvf.Scale) || math.IsInf(gvf.Scale, 0) {
		return "scale", errors.New("it must be a finite number")
	}
	cumulant, err := p.program.compile(gvf.Cumulant)
	if err == nil {
		p.Wiring[i].Cumulant = p.program.cumulant(cumulant)
	}
	return "cumulant", err
}

func (p *Plan) wireContinuation(i int) (field string, err error) {
	gvf := &p.GVFs[i]
	gamma, err := p.program.compile(gvf.Gamma)
	if err != nil {
		return "gamma", err
	}
	value, constant := gamma.Constant()
	if constant && !(value >= 0 && value <= 1) {
		return "gamma", fmt.Errorf("%g is not between 0 and 1", value)
	}
	var until *signal.Expr
	if gvf.Until != "" {
		until, err = p.program.compile(gvf.Until)
		if err != nil {
			return "until", err
		}
	}
	p.Wiring[i].Gamma = p.program.continuation(gamma, until)
	return "", nil
}

func (p *Plan) wireLearning(i int) (field string, err error) {
	gvf, w := &p.GVFs[i], &p.Wiring[i]
	w.target, err = p.policies.target(gvf.Policy)
	if err != nil {
		return "policy", err
	}
	w.Kind, err = p.kind(gvf, w)
	if err != nil {
		return "algorithm", err
	}
	p.wireRatios(gvf, w)
	alpha := *cmp.Or(gvf.Learning.Alpha, &w.Kind.Alpha)
	alphaH := cmp.Or(w.Kind.AlphaH, alpha)
	if w.Kind == learner.AutoOffPolicy {
		alphaH = min(alphaH, alpha)
	}
	if gvf.Learning.AlphaH != nil {
		alphaH = *gvf.Learning.AlphaH
	}
	lambda := *cmp.Or(gvf.Learning.Lambda, &w.Kind.Lambda)
	switch {
	case !(alpha > 0 && alpha <= 2):
		return "alpha", fmt.Errorf("%g is not above 0 and at most 2", alpha)
	case !(alphaH >= 0 && alphaH <= 2):
		return "alpha_h", fmt.Errorf("%g is not between 0 and 2", alphaH)
	case !(lambda >= 0 && lambda <= 1):
		return "lambda", fmt.Errorf("%g is not between 0 and 1", lambda)
	}
	w.Alpha, w.AlphaH, w.Lambda = float32(alpha), float32(alphaH), float32(lambda)
	return "", nil
}

// Stretch returns the return of a cumulant that holds at 1. It is zero for a GVF that ends on an event.
func (p *Plan) Stretch(w *Wiring) float32 {
	gamma := p.program.about[w.Gamma]
	return kernel.If(gamma.Constant && gamma.Value < 1, 1/(1-gamma.Value), 0)
}

// Tick returns the cumulant of a GVF that measures a duration, and zero for any other.
func (p *Plan) Tick(w *Wiring) float32 {
	cumulant := p.program.about[w.Cumulant]
	return kernel.If(cumulant.Constant && p.Stretch(w) == 0, cumulant.Value, 0)
}

func (p *Plan) wireRatios(gvf *question.GVF, w *Wiring) {
	rho, trueRho := w.target.bounded, w.target.bounded
	if p.policies.behaviorKnown() {
		trueRho = w.target.ratio
	}
	if gvf.Learning.Algorithm != question.Auto {
		rho = trueRho
	}
	w.BoundedRho = rho != w.target.ratio || w.target.matchOnly
	w.Rho, w.TrueRho = p.program.gated(rho, w.Cumulant, w.Gamma, gvf.Unaided), p.program.gated(trueRho, w.Cumulant, w.Gamma, gvf.Unaided)
}

var namedKinds = map[question.Algorithm]*learner.Kind{
	question.TD:         learner.TD,
	question.TrueOnline: learner.TrueOnline,
	question.GTD:        learner.GTD,
	question.TDRC:       learner.TDRC,
	question.Emphatic:   learner.Emphatic,
	question.Swift:      swift.Kind,
}

func (p *Plan) kind(gvf *question.GVF, w *Wiring) (*learner.Kind, error) {
	algorithm, offPolicy := gvf.Learning.Algorithm, gvf.Policy != nil
	switch {
	case algorithm == question.GreedyGQ && (offPolicy || len(p.Spec.Actions) == 0):
		return nil, errors.New("a control question chooses among the actions itself, so it needs actions and takes no policy")
	case algorithm == question.GreedyGQ:
		w.target = p.policies.greedy
		if p.control == nil {
			p.control = control.Kind(len(p.Spec.Actions))
		}
		return p.control, nil
	case algorithm == question.Auto && !offPolicy:
		return auto.Kind, nil
	case algorithm == question.Auto && gvf.Learning.Alpha != nil && p.program.about[w.Gamma].Constant && p.program.about[w.Gamma].Value == 0:
		return learner.TD, nil // it does not bootstrap, and its step size is given
	case algorithm == question.Auto:
		return learner.AutoOffPolicy, nil
	case offPolicy && algorithm == question.Swift:
		return nil, fmt.Errorf("%s cannot learn about another policy; use any other algorithm, or none", algorithm)
	case namedKinds[algorithm] == nil:
		return nil, fmt.Errorf("there is no algorithm number %d", uint8(algorithm))
	}
	return namedKinds[algorithm], nil
}

// bytesPerGVF covers its description, its wiring and the vectors of its panel.
const bytesPerGVF = 280

func (p *Plan) measure() spec.Size {
	size := p.Size
	size.GVFs = len(p.Wiring)
	size.Bytes = journal.HistoryBytes(size.Features, size.Active) + bytesPerGVF*int64(size.GVFs)
	for _, l := range p.Layouts {
		size.Bytes += p.Wiring[l.GVFs[0]].Kind.Bytes(l.Layout, size.Features)
		if !p.Spec.Verification.Off {
			size.Bytes += verify.Bytes(p.Verification(l, 0))
		}
	}
	return size
}

// Networked reports whether all GVFs must predict before any can learn.
func (p *Plan) Networked() bool { return len(p.program.networked) > 0 || p.Discovery != nil }

// Reads returns the GVFs whose predictions a GVF's question is about.
func (p *Plan) Reads(gvf int) [3][]int {
	w := &p.Wiring[gvf]
	return [3][]int{p.program.about[w.Cumulant].Reads, p.program.about[w.Gamma].Reads, w.target.reads}
}

// Sensors returns the sensors that a GVF's question reads, in order.
func (p *Plan) Sensors(gvf int) []int {
	w := &p.Wiring[gvf]
	sensors := slices.Concat(p.program.about[w.Cumulant].Sensors, p.program.about[w.Gamma].Sensors)
	for _, weight := range w.target.weights {
		sensors = append(sensors, weight.Sensors()...)
	}
	slices.Sort(sensors)
	return slices.Compact(sensors)
}

// Scale returns what a GVF's return is multiplied by when it is published.
func (p *Plan) Scale(gvf int) float32 { return float32(cmp.Or(p.GVFs[gvf].Scale, 1)) }

// IsControl reports whether a GVF chooses its own actions. Its learner, not its slot, then knows its ρ.
func (p *Plan) IsControl(gvf int) bool { return p.Wiring[gvf].target == p.policies.greedy }

// MayNeedBehavior reports whether a GVF's policy could leave an action to chance while μ is unknown.
func (p *Plan) MayNeedBehavior(gvf int) bool {
	t := p.Wiring[gvf].target
	return t.weights != nil && !t.constant && !p.policies.behaviorKnown()
}

// Info describes a slot.
func (p *Plan) Info(at Slot) SlotInfo { return p.program.about[at] }
