package question

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/internal/suggest"
)

// A resolver checks questions and spells out their lists.
type resolver struct {
	scope  *signal.Scope
	period time.Duration
}

// Subject returns the list that the question is about, and its name as in [Error.Field].
// If several are set, it is the first.
func (q *Question) Subject() (field string, list []string) {
	given := q.subjects()
	if len(given) > 0 {
		return given[0].field, given[0].list
	}
	return "", nil
}

type subjectList struct {
	field string
	list  []string
}

func (q *Question) subjects() (given []subjectList) {
	for _, s := range []subjectList{
		{"cumulant", q.Cumulant}, {"average", q.Average}, {"chance", q.Chance},
		{"time_until", q.TimeUntil}, {"most", q.Most}, {"outcome", q.Outcome},
	} {
		if len(s.list) > 0 {
			given = append(given, s)
		}
	}
	return given
}

func (r resolver) resolve(q *Question) (*family, *Error) {
	if err := r.checkShape(q); err != nil {
		return nil, err
	}
	form, list := q.Subject()
	f := &family{name: q.Name, events: form == "chance" || form == "time_until", depth: q.Depth, learning: q.Learning}
	var err *Error
	f.subjects, err = r.signals(form, list)
	if err != nil {
		return nil, err
	}
	f.discounts, err = r.discounts(form, q)
	if err != nil {
		return nil, err
	}
	f.untils, err = r.signals("until", q.Until)
	if err != nil {
		return nil, err
	}
	f.policies, err = r.policies(q)
	if err != nil {
		return nil, err
	}
	for i := range f.subjects {
		subject := &f.subjects[i]
		switch form {
		case "chance":
			subject.source = "(" + subject.expr.String() + ") != 0"
		case "time_until":
			subject.source = "1"
		}
	}
	if form == "most" {
		f.learning.Algorithm = GreedyGQ
	}
	if form == "outcome" {
		for i := range f.policies {
			f.policies[i].setSuffix(f.policies[i].label)
		}
	}
	return f, nil
}

// checkShape refuses fields that are missing or do not go together.
func (r resolver) checkShape(q *Question) *Error {
	given := q.subjects()
	form, _ := q.Subject()
	greedy := form == "most" || q.Learning.Algorithm == GreedyGQ
	switch {
	case strings.TrimSpace(q.Name) == "":
		return mistake("name", -1, "a question needs a name")
	case strings.ContainsFunc(q.Name, unicode.IsControl):
		return mistake("name", -1, "%.80q has a control character in it", q.Name)
	case len(given) == 0:
		return mistake("", -1, "say what to predict, with one of cumulant, average, chance, time_until, most or outcome")
	case len(given) > 1:
		return mistake(given[1].field, -1, "cannot be used with %s; make it a question of its own", form)
	case len(q.Horizon) > 0 && len(q.Gamma) > 0:
		return mistake("gamma", -1, "give horizon or gamma, not both")
	case q.Report == ReportAverage && form != "cumulant" && form != "average" && form != "most":
		return mistake("report", -1, "%s cannot be reported as an average", form)
	case form == "time_until" && r.period <= 0:
		return mistake(form, -1, "a time needs the period of one step, which is not set")
	case form == "most" && q.Learning.Algorithm != Auto && q.Learning.Algorithm != GreedyGQ:
		return mistake("algorithm", -1, "most is learned by %s, not %s", GreedyGQ, q.Learning.Algorithm)
	case greedy && len(q.Policy) > 0:
		return mistake("policy", -1, "a control question finds its own policy")
	case (greedy || form == "outcome") && len(r.scope.Actions()) == 0:
		return mistake(form, -1, "this question is about actions, but none are listed")
	case form != "outcome" && q.Depth != 0:
		return mistake("depth", -1, "only outcome takes a depth")
	case form != "outcome":
		return nil
	case q.Depth < 1 || q.Depth > MaxDepth:
		return mistake("depth", -1, "outcome needs a depth from 1 to %d: the most actions in a sequence", MaxDepth)
	case len(q.Horizon)+len(q.Gamma)+len(q.Until) > 0:
		return mistake(form, -1, "looks exactly as far as its actions go, so it takes no horizon, gamma or until")
	}
	return nil
}

// signals compiles a list of expressions and sensor patterns.
func (r resolver) signals(field string, list []string) ([]choice, *Error) {
	choices := distinct{field: field}
	for item, entry := range list {
		found, err := r.signalsOf(entry)
		if err != nil {
			return nil, &Error{Field: field, Item: item, Err: err}
		}
		for _, c := range found {
			c.item = item
			if err := choices.add(c, c.label, c.expr.String()); err != nil {
				return nil, err
			}
		}
	}
	return choices.finish(), nil
}

func (r resolver) signalsOf(entry string) ([]choice, error) {
	_, isNumber := signal.Number(entry)
	if isNumber && slices.Contains(r.sensorsNamed(entry), entry) {
		return nil, fmt.Errorf("%s is both a number and a sensor; write (%[1]s) or %s", entry, signal.Quote(entry))
	}
	expr, err := r.scope.Compile(entry)
	if err == nil {
		return []choice{{label: entry, source: entry, expr: expr}}, nil
	}
	prefix, isPattern := strings.CutSuffix(entry, "*")
	if entry == "all" {
		prefix, isPattern = "", true
	}
	if !isPattern {
		return nil, err
	}
	var found []choice
	for _, name := range r.sensorsNamed(prefix) {
		expr, err = r.scope.Compile(signal.Quote(name))
		if err != nil {
			return nil, err
		}
		found = append(found, choice{label: name, source: expr.String(), expr: expr})
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no sensor matches %.80q%s", entry, suggest.Hint(prefix, r.sensorsNamed("")))
	}
	return found, nil
}

func (r resolver) sensorsNamed(prefix string) (names []string) {
	for _, sensor := range r.scope.Sensors() {
		if strings.HasPrefix(sensor.Name, prefix) {
			names = append(names, sensor.Name)
		}
	}
	return names
}

// discounts gives each γ, and the scale that goes with it.
func (r resolver) discounts(form string, q *Question) ([]choice, *Error) {
	average := form == "average" || q.Report == ReportAverage
	scale := func(oneMinusGamma float64) float64 {
		switch {
		case average:
			return oneMinusGamma
		case form == "time_until":
			return r.period.Seconds()
		}
		return 0
	}
	if len(q.Horizon) > 0 {
		return r.horizons(q.Horizon, scale)
	}
	ends := len(q.Until) > 0 || form == "time_until"
	switch {
	case form == "outcome":
		return []choice{{}}, nil
	case len(q.Gamma) == 0 && ends && !average:
		return []choice{{source: "1", scale: scale(0)}}, nil
	case len(q.Gamma) == 0:
		return nil, mistake("", -1, "say how far to look ahead, with horizon (such as 1s) or gamma")
	}
	choices := distinct{field: "gamma"}
	for item, source := range q.Gamma {
		expr, err := r.scope.Compile(source)
		if err != nil {
			return nil, &Error{Field: "gamma", Item: item, Err: err}
		}
		gamma, constant := expr.Constant()
		switch {
		case gamma < 0 || gamma > 1:
			return nil, mistake("gamma", item, "%g is not between 0 and 1", gamma)
		case average && (!constant || gamma == 1):
			return nil, mistake("gamma", item, "an average is (1-gamma) times the sum, so gamma must be a number below 1; report the sum, or give a horizon")
		case gamma == 1 && !ends && form != "chance":
			return nil, mistake("gamma", item, "with gamma 1 the sum never ends; add until, or use a smaller gamma")
		}
		c := choice{item: item, label: "gamma " + source, source: source, scale: scale(1 - gamma)}
		if err := choices.add(c, source, expr.String()); err != nil {
			return nil, err
		}
	}
	return choices.finish(), nil
}

func (r resolver) horizons(horizons []time.Duration, scale func(oneMinusGamma float64) float64) ([]choice, *Error) {
	if r.period <= 0 {
		return nil, mistake("horizon", -1, "a horizon needs the period of one step, which is not set")
	}
	choices := distinct{field: "horizon"}
	for item, horizon := range horizons {
		label, steps := durationLabel(horizon), float64(horizon)/float64(r.period)
		if horizon < r.period {
			return nil, mistake("horizon", item, "%s is shorter than the period, %s", label, durationLabel(r.period))
		}
		if steps > MaxHorizonSteps {
			return nil, mistake("horizon", item, "%s is %.0f steps; the limit is %.0f", label, steps, MaxHorizonSteps)
		}
		share := float64(r.period) / float64(horizon)
		gamma := strconv.FormatFloat(1-share, 'g', -1, 64)
		if err := choices.add(choice{item: item, label: label, source: gamma, scale: scale(share)}, label, label); err != nil {
			return nil, err
		}
	}
	return choices.finish(), nil
}

// durationLabel writes a duration as people do: 1m, not 1m0s.
func durationLabel(d time.Duration) string {
	text := strings.Replace(d.String(), "µ", "u", 1)
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// distinct collects the choices of one list, and refuses one that repeats another.
type distinct struct {
	field   string
	choices []choice
	seen    map[string]bool
}

// add appends c, which has the given name for people and meaning for comparison.
func (d *distinct) add(c choice, name, meaning string) *Error {
	if d.seen[meaning] {
		return mistake(d.field, c.item, "%.80q is listed twice", name)
	}
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	d.seen[meaning] = true
	c.setSuffix(strings.Join(strings.Fields(name), " "))
	d.choices = append(d.choices, c)
	return nil
}

// finish returns at least one choice. A lone one adds nothing to names.
func (d *distinct) finish() []choice {
	switch len(d.choices) {
	case 0:
		return []choice{{}}
	case 1:
		d.choices[0].suffix = ""
	}
	return d.choices
}
