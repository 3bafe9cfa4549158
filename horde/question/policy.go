package question

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/internal/suggest"
)

// A Target is a policy as a question gives it.
type Target struct {
	// Name alone is an action to take always, "random" for all actions alike, "behavior" for
	// whatever the robot does, or "all" for one target per action. An action's name comes first.
	// With Weights it is only a label, and may be empty.
	Name string
	// Weights holds an expression for each action that may be taken. An action's probability is
	// its share of their sum.
	Weights map[string]string
}

// Policy returns the policy that t describes, which is nil for "behavior".
func (t Target) Policy(scope *signal.Scope) (*Policy, error) {
	actions := scope.Actions()
	switch {
	case t.Weights == nil && t.Name == "behavior" && !slices.Contains(actions, t.Name):
		return nil, nil
	case len(actions) == 0:
		return nil, errors.New("a policy chooses among actions, but none are listed")
	case t.Weights != nil:
		return weightedPolicy(t.Weights, scope)
	case slices.Contains(actions, t.Name):
		return weightedPolicy(map[string]string{t.Name: "1"}, scope)
	case t.Name == "random":
		return &Policy{Weights: slices.Repeat([]string{"1"}, len(actions))}, nil
	}
	return nil, suggest.Unknown("policy", t.Name, append(slices.Clone(actions), "random", "behavior"))
}

func weightedPolicy(weights map[string]string, scope *signal.Scope) (*Policy, error) {
	actions := scope.Actions()
	policy := &Policy{Weights: slices.Repeat([]string{"0"}, len(actions))}
	sum, fixed, whole := 0.0, true, true
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		action := slices.Index(actions, name)
		if action < 0 {
			return nil, suggest.Unknown("action", name, actions)
		}
		expr, err := scope.Compile(weights[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		weight, constant := expr.Constant()
		if weight < 0 {
			return nil, fmt.Errorf("%s: %g is negative", name, weight)
		}
		sum, fixed, whole = sum+weight, fixed && constant, whole && weight == math.Trunc(weight)
		policy.Weights[action] = weights[name]
	}
	// Fractions that miss 1 by more than rounding suggest a forgotten action.
	const rounding = 0.021
	switch {
	case fixed && sum == 0:
		return nil, errors.New("the policy never takes any action")
	case fixed && !whole && math.Abs(sum-1) > rounding:
		return nil, fmt.Errorf("the probabilities add up to %.4g, not 1", sum)
	}
	return policy, nil
}

func (t Target) label(actions []string) string {
	if t.Name != "" {
		return t.Name
	}
	var parts []string
	for _, action := range actions {
		if weight, ok := t.Weights[action]; ok {
			parts = append(parts, action+"="+weight)
		}
	}
	return strings.Join(parts, " ")
}

func (r resolver) policies(q *Question) ([]choice, *Error) {
	actions, targets := r.scope.Actions(), q.Policy
	if q.Depth > 0 && len(targets) == 0 {
		targets = r.everyAction()
	}
	choices := distinct{field: "policy"}
	for item, entry := range targets {
		spelledOut := []Target{entry}
		if entry.Name == "all" && entry.Weights == nil && len(actions) > 0 && !slices.Contains(actions, "all") {
			spelledOut = r.everyAction()
		}
		for _, target := range spelledOut {
			policy, err := target.Policy(r.scope)
			if err != nil {
				return nil, &Error{Field: "policy", Item: item, Err: err}
			}
			label := target.label(actions)
			if err := choices.add(choice{item: item, label: label, policy: policy}, label, label); err != nil {
				return nil, err
			}
		}
	}
	return choices.finish(), nil
}

func (r resolver) everyAction() (targets []Target) {
	for _, action := range r.scope.Actions() {
		targets = append(targets, Target{Name: action})
	}
	return targets
}
