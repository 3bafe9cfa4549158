package config

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/internal/suggest"
)

// decodeTarget reads a policy, which is a name or a weight for each action.
func (d *decoder) decodeTarget(node *yaml.Node, key string, p *question.Target) error {
	if node.Kind == yaml.MappingNode {
		return into(d, node, key, &p.Weights)
	}
	return into(d, node, key, &p.Name)
}

// Behavior says what the robot follows, where that is known.
type Behavior struct {
	Policy      *question.Target `yaml:"policy"`
	Probability string           `yaml:"probability"` // expression for the chance of the action that led to a frame
	Drive       bool             `yaml:"drive"`       // the daemon draws actions from Policy and sends them
}

var builtInPolicies = []string{"random", "behavior", "all"}

// target replaces the name of an entry of `policies` with its weights.
func (c *Config) target(p question.Target, key string) (question.Target, error) {
	if weights, ok := c.Policies[p.Name]; ok && p.Weights == nil {
		return question.Target{Name: p.Name, Weights: weights}, nil
	}
	known := p.Weights != nil || slices.Contains(c.Actions, p.Name) || slices.Contains(builtInPolicies, p.Name)
	if known || len(c.Actions) == 0 {
		return p, nil
	}
	valid := slices.Concat(c.Actions, slices.Sorted(maps.Keys(c.Policies)), builtInPolicies)
	return question.Target{}, invalid(key, "%w", suggest.Unknown("policy", p.Name, valid))
}

func (c *Config) validatePolicies() error {
	// The names of predictions are checked once the questions are expanded.
	scope := signal.NewScope(c.Spec.Sensors, c.Actions, func(string) (int, bool) { return 0, true })
	for _, name := range slices.Sorted(maps.Keys(c.Policies)) {
		if slices.Contains(c.Actions, name) || slices.Contains(builtInPolicies, name) {
			return invalid(child("policies", name), "this name is already a policy; choose another")
		}
		if _, err := (question.Target{Weights: c.Policies[name]}).Policy(scope); err != nil {
			return invalid(child("policies", name), "%w", err)
		}
	}
	return c.validateBehavior(scope)
}

func (c *Config) validateBehavior(scope *signal.Scope) error {
	b := c.Behavior
	switch {
	case b.Policy != nil && b.Probability != "":
		return invalid("behavior.probability", "give policy or probability, not both")
	case b.Policy == nil && b.Drive:
		return invalid("behavior.drive", "driving needs a policy to follow, such as policy: random")
	case b.Probability != "":
		if _, err := scope.Compile(b.Probability); err != nil {
			return invalid("behavior.probability", "%w", err)
		}
		c.Spec.Behavior.Probability = b.Probability
	case b.Policy != nil:
		target, err := c.target(*b.Policy, "behavior.policy")
		if err != nil {
			return err
		}
		if c.Spec.Behavior.Policy, err = target.Policy(scope); err != nil {
			return invalid("behavior.policy", "%w", err)
		}
		if c.Spec.Behavior.Policy == nil {
			return invalid("behavior.policy", "name what the robot follows, or leave the key out if that is unknown")
		}
	}
	return nil
}
