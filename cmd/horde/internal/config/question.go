package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/internal/suggest"
)

// A Question is a [question.Question] as it is written. Its report and learning are read here,
// as a key that is left out differs from one that names the default.
type Question struct {
	question.Question `yaml:",inline"`

	Report string `yaml:"report"`

	// The keys of learning may stand in the question itself, or under its own learning.
	Inline   Learning `yaml:",inline"`
	Learning Learning `yaml:"learning"`
}

func (c *Config) questions() ([]question.Question, error) {
	if len(c.Questions)+len(c.Warnings) == 0 {
		return nil, invalid("questions", "ask at least one, as in {name: soon, average: all, horizon: 1s}")
	}
	questions := make([]question.Question, len(c.Questions))
	for i := range c.Questions {
		var err error
		if questions[i], err = c.question(&c.Questions[i], item("questions", i)); err != nil {
			return nil, err
		}
	}
	return questions, nil
}

func (c *Config) question(q *Question, key string) (question.Question, error) {
	out := q.Question
	names, fields := keysOf(reflect.ValueOf(q).Elem())
	for i, field := range fields {
		if field.Kind() == reflect.Slice && !field.IsNil() && field.Len() == 0 {
			return out, invalid(child(key, names[i]), "the value is missing")
		}
	}
	if q.Name == "step" {
		return out, invalid(key+".name", `"step" names the first column of a table of predictions; choose another`)
	}
	if c.Source.Period == 0 && len(q.Horizon)+len(q.TimeUntil) > 0 {
		return out, invalid(key+".horizon", "times need source.period, the time of one step")
	}
	if q.Report != "" {
		report := slices.Index(question.ReportNames, q.Report)
		if report < 0 {
			return out, invalid(key+".report", "%w", suggest.Unknown("report", q.Report, question.ReportNames))
		}
		if out.Report = question.Report(report); len(q.Average) > 0 && out.Report == question.ReportSum {
			return out, invalid(key+".report", "an average cannot be reported as a sum; use cumulant")
		}
	}
	out.Policy = nil // q keeps its list as it was written
	for i, policy := range q.Policy {
		target, err := c.target(policy, item(key+".policy", i))
		if err != nil {
			return out, err
		}
		out.Policy = append(out.Policy, target)
	}
	var err error
	out.Learning, err = c.learningOf(q, key)
	return out, err
}

func (c *Config) learningOf(q *Question, key string) (question.Learning, error) {
	if q.Inline != (Learning{}) && q.Learning != (Learning{}) {
		return question.Learning{}, invalid(key+".learning", "put its keys either here or in the question itself, not in both")
	}
	if err := q.Inline.validate(key); err != nil {
		return question.Learning{}, err
	}
	shared := c.Learning
	if len(q.Most) > 0 {
		shared.Algorithm = "" // control has only one
	}
	return q.Inline.over(q.Learning).over(shared).settings(), q.Learning.validate(key + ".learning")
}

// checkActionsAreKnown refuses questions about actions that would never learn for want of them.
func (c *Config) checkActionsAreKnown() error {
	if c.Source.Action != "" || c.Behavior.Drive {
		return nil
	}
	for i := range c.Spec.GVFs {
		if gvf := &c.Spec.GVFs[i]; gvf.Policy != nil || gvf.Learning.Algorithm == question.GreedyGQ {
			return invalid(c.keyOf(i, "policy"), "this question is about actions; set source.action to the field that says which one the robot took")
		}
	}
	return nil
}

// blame gives an error of package horde or features the key that caused it.
func (c *Config) blame(err error) error {
	var (
		located  *Error
		asked    *question.Error
		gvf      *horde.GVFError
		warning  *horde.WarningError
		feature  *features.Error
		behavior *horde.BehaviorError
		tooLarge *horde.TooLargeError
	)
	switch {
	case errors.As(err, &located):
		return located
	case errors.As(err, &asked):
		key := child(item("questions", asked.Index), asked.Field)
		if asked.Item >= 0 {
			key = item(key, asked.Item)
		}
		return &Error{Key: key, Err: asked.Err}
	case errors.As(err, &gvf):
		key, cause := c.keyOf(gvf.Index, gvf.Field), c.withNearestGVF(gvf.Err)
		if key == "learning.algorithm" {
			cause = fmt.Errorf("for the question %q: %w", c.Spec.GVFs[gvf.Index].Labels.Question, cause)
		}
		return &Error{Key: key, Err: cause}
	case errors.As(err, &warning):
		return &Error{Key: child(item("warnings", warning.Index), warning.Field), Err: warning.Err}
	case errors.As(err, &behavior):
		return &Error{Key: "behavior", Err: c.withNearestGVF(behavior.Err)}
	case errors.As(err, &tooLarge):
		return &Error{Key: "questions", Err: tooLarge}
	case errors.As(err, &feature):
		return &Error{Key: item("features", feature.Index), Err: c.withNearestGVF(feature.Err)}
	}
	return c.withNearestGVF(err)
}

// keyOf returns the key that set a field of a GVF.
func (c *Config) keyOf(gvf int, field string) string {
	i := slices.IndexFunc(c.Questions, func(q Question) bool { return q.Name == c.Spec.GVFs[gvf].Labels.Question })
	if i < 0 {
		return "warnings"
	}
	q, key := &c.Questions[i], item("questions", i)
	switch {
	case field == "cumulant" || field == "until" && q.Until == nil:
		field, _ = q.Subject()
	case field == "gamma" && q.Horizon != nil:
		field = "horizon"
	case isSet(&q.Learning, field):
		key += ".learning"
	case !isSet(&q.Inline, field) && isSet(&c.Learning, field):
		key = "learning"
	}
	return child(key, field)
}

func isSet(l *Learning, key string) bool {
	names, fields := keysOf(reflect.ValueOf(l).Elem())
	i := slices.Index(names, key)
	return i >= 0 && !fields[i].IsZero()
}

// withNearestGVF completes an error about the name of a prediction.
func (c *Config) withNearestGVF(err error) error {
	var unknown *signal.UnknownPredictionError
	if !errors.As(err, &unknown) {
		return err
	}
	names := make([]string, len(c.Spec.GVFs))
	for i := range names {
		names[i] = c.Spec.GVFs[i].Name
	}
	return suggest.Unknown("GVF", unknown.Name, names)
}
