package plan

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/horde/spec"
)

var errUnknownBehavior = errors.New("it leaves the action to chance, so the robot's own chances must be known: " +
	"add behavior.policy (such as random), or behavior.probability to name the field that reports them")

// policies holds the behaviour and each distinct target policy.
type policies struct {
	program *program
	byPtr   map[*question.Policy]*target
	byText  map[string]*target
	targets []*target

	onPolicy    *target // stands for whatever the robot does
	greedy      *target // stands for a control GVF's own choice
	behavior    *policy
	probability *signal.Expr
}

// A policy is a compiled [question.Policy].
type policy struct {
	weights  []*signal.Expr
	text     string // canonical
	reads    []int  // GVFs
	constant bool
	chances  []float64 // by action, if it is constant
}

type target struct {
	*policy

	// ratio is π/μ. bounded is 1 in its place where π is 1, which amounts to following the trace
	// while the action matches. That learns the same answers with less variance, and needs no μ.
	ratio, bounded Slot

	// matchOnly says that π/μ is never worked out: ρ is whether the action matched.
	matchOnly bool
}

func newPolicies(s *program, behavior spec.Behavior) (*policies, error) {
	p := &policies{program: s, byPtr: map[*question.Policy]*target{}, byText: map[string]*target{}}
	on, _ := s.reserve("ρ")
	p.onPolicy = &target{policy: &policy{}, ratio: on, bounded: on}
	// Its weights are stored by action, so the actions' order is part of its question.
	p.greedy = &target{policy: &policy{weights: []*signal.Expr{}, text: fmt.Sprintf("greedy among %q", s.scope.Actions()), constant: true}, ratio: on, bounded: on, matchOnly: true}
	p.byPtr[nil] = p.onPolicy
	var err error
	switch {
	case behavior.Policy != nil && behavior.Probability != "":
		err = errors.New("give a policy or a probability, not both")
	case behavior.Policy != nil:
		p.behavior, err = p.compile(behavior.Policy)
	case behavior.Probability != "":
		p.probability, err = s.compile(behavior.Probability)
	}
	if err != nil {
		return nil, &spec.BehaviorError{Err: err}
	}
	return p, nil
}

func (p *policies) behaviorKnown() bool { return p.behavior != nil || p.probability != nil }

func (p *policies) compile(source *question.Policy) (*policy, error) {
	actions := p.program.scope.Actions()
	if len(source.Weights) != len(actions) || len(actions) == 0 {
		return nil, fmt.Errorf("it has %d weights for %d actions", len(source.Weights), len(actions))
	}
	compiled := &policy{constant: true}
	var parts []string
	for action, weight := range source.Weights {
		e, err := p.program.compile(weight)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", actions[action], err)
		}
		value, constant := e.Constant()
		if !constant || value != 0 {
			parts = append(parts, fmt.Sprintf("%q: %s", actions[action], e))
		}
		compiled.weights, compiled.reads = append(compiled.weights, e), append(compiled.reads, e.Predictions()...)
		compiled.constant = compiled.constant && constant
	}
	slices.Sort(parts)
	compiled.text = strings.Join(parts, ", ")
	if compiled.constant {
		compiled.chances = make([]float64, len(actions))
		compiled.choose(nil, compiled.chances)
		if slices.Max(compiled.chances) == 0 {
			return nil, errors.New("it never takes any action")
		}
	}
	return compiled, nil
}

func (p *policies) target(source *question.Policy) (*target, error) {
	if t, ok := p.byPtr[source]; ok {
		return t, nil
	}
	compiled, err := p.compile(source)
	if err != nil {
		return nil, err
	}
	t, ok := p.byText[compiled.text]
	if !ok {
		if err := p.check(compiled); err != nil {
			return nil, err
		}
		t = &target{policy: compiled}
		t.ratio, _ = p.program.reserve("ρ " + t.text)
		t.bounded, _ = p.program.reserve("bounded ρ " + t.text)
		p.byText[t.text], p.targets = t, append(p.targets, t)
	}
	p.byPtr[source] = t
	return t, nil
}

// check refuses a target that cannot be learned from the behaviour.
func (p *policies) check(t *policy) error {
	if !p.behaviorKnown() && t.stochastic(p.program.scope) {
		return errUnknownBehavior
	}
	if t.constant && p.behavior != nil && p.behavior.constant {
		for action, chance := range t.chances {
			if chance > 0 && p.behavior.chances[action] == 0 {
				return fmt.Errorf("it takes the action %q, which behavior.policy never does", p.program.scope.Actions()[action])
			}
		}
	}
	return nil
}

// stochastic looks for a frame on which the policy leaves the action to chance. One that it misses
// gives a ratio of NaN when it comes, which quarantines the policy's GVFs.
func (p *policy) stochastic(scope *signal.Scope) bool {
	mixed := func(chances []float64) bool {
		return slices.ContainsFunc(chances, func(c float64) bool { return c > 0 && c < 1 })
	}
	if p.constant {
		return mixed(p.chances)
	}
	chances := make([]float64, len(p.weights))
	in := signal.Inputs{Readings: make([]float64, len(scope.Sensors()))}
	if len(p.reads) > 0 {
		in.Predictions = make([]float32, slices.Max(p.reads)+1)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 64 {
		for _, weight := range p.weights {
			for _, i := range weight.Sensors() {
				// Whole numbers only: a flag's range is [0, 1], but it is never a half.
				sensor := scope.Sensors()[i]
				in.Readings[i] = math.Round(sensor.Min + random.Float64()*max(sensor.Max-sensor.Min, 1))
			}
		}
		for _, gvf := range p.reads {
			in.Predictions[gvf] = random.Float32()
		}
		in.Action = random.IntN(len(p.weights))
		p.choose(&in, chances)
		if mixed(chances) {
			return true
		}
	}
	return false
}

// choose sets the chances from a frame. A negative weight counts as zero, and where all are zero
// the policy takes no action, so nothing is learned there.
func (p *policy) choose(in *signal.Inputs, chances []float64) {
	var sum float64
	for action, weight := range p.weights {
		chances[action] = max(weight.Eval(in), 0)
		sum += chances[action]
	}
	if sum != 0 {
		for action := range chances {
			chances[action] /= sum
		}
	}
}
