package config

import (
	"errors"

	"github.com/horde/horde/cmd/horde/internal/reflex"
	"github.com/horde/horde/horde"
)

// ControlPlan returns what is to be sent to the robot.
func (c *Config) ControlPlan() *reflex.Plan { return c.controlPlan }

func (c *Config) validateControl() (err error) {
	c.controlPlan, err = reflex.Compile(c.Control, reflex.Robot{Horde: &c.Spec, Source: c.SourceOptions(), Drive: c.Behavior.Drive})
	if mistake, ok := errors.AsType[*reflex.Error](err); ok {
		return &Error{Key: child("control", mistake.Key), Err: c.withNearestGVF(mistake.Err)}
	}
	if err == nil && (c.Control.Counterfactual == nil || *c.Control.Counterfactual) {
		c.askUnaided()
	}
	if len(c.Control.Reflexes) == 0 || c.Spec.Behavior.Policy == nil {
		return err
	}
	// Reflexes overrule the behaviour policy, so no answer may rest on its chances.
	overruled := c.Spec
	overruled.Behavior = horde.Behavior{}
	_, err = horde.Measure(overruled)
	if mistake, ok := errors.AsType[*horde.GVFError](err); ok {
		return invalid(c.keyOf(mistake.Index, "policy"), "it leaves the action to chance, and reflexes change the chances in behavior.policy, "+
			"so its answer would be wrong; ask about a policy that takes one action at a time, or have the robot report behavior.probability")
	}
	return err
}

// askUnaided keeps reflexes from unlearning what they prevent. A question with a policy says for itself what the robot does.
func (c *Config) askUnaided() {
	for _, i := range c.controlPlan.Heeds() {
		gvf := &c.Spec.GVFs[i]
		gvf.Unaided = gvf.Policy == nil && gvf.Learning.Algorithm != horde.GreedyGQ
	}
}
