package question

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/horde/horde/horde/signal"
)

const askPeriod = 20 * time.Millisecond

var (
	askSensors = []signal.Sensor{{Name: "bump"}, {Name: "ir"}, {Name: "ir left"}, {Name: "7"}}
	askActions = []string{"advance", "left", "right"}
	oneSecond  = []time.Duration{time.Second}
)

func each(items ...string) []string { return items }

func expanded(t testing.TB, questions ...Question) []GVF {
	t.Helper()
	gvfs, err := Expand(questions, askPeriod, askSensors, askActions)
	if err != nil {
		t.Fatal(err)
	}
	return gvfs
}

func TestExpand(t *testing.T) {
	for _, c := range []struct {
		question Question
		want     []string // name | cumulant | gamma | until | policy | scale
	}{
		{Question{Cumulant: each("bump", "ir"), Horizon: []time.Duration{askPeriod * 4, 2 * time.Minute}, Report: ReportAverage}, each(
			"q/bump/80ms | bump | 0.75 |  | [] | 0.25",
			"q/bump/2m | bump | 0.9998333333333334 |  | [] | 0.000167",
			"q/ir/80ms | ir | 0.75 |  | [] | 0.25",
			"q/ir/2m | ir | 0.9998333333333334 |  | [] | 0.000167")},
		{Question{Cumulant: each("1"), Until: each("bump"), Policy: []Target{{Name: "left"}}}, each(
			"q | 1 | 1 | bump | [0 1 0] | 0")},
		{Question{Average: each("all"), Gamma: each("1/2")}, each(
			"q/bump | bump | 1/2 |  | [] | 0.5",
			"q/ir | ir | 1/2 |  | [] | 0.5",
			`q/ir left | sensor("ir left") | 1/2 |  | [] | 0.5`,
			`q/7 | sensor("7") | 1/2 |  | [] | 0.5`)},
		{Question{Cumulant: each("ir*"), Gamma: each("bump ? 0 : 0.9")}, each(
			"q/ir | ir | bump ? 0 : 0.9 |  | [] | 0",
			`q/ir left | sensor("ir left") | bump ? 0 : 0.9 |  | [] | 0`)},
		{Question{Chance: each("ir left"), Until: each("bump")}, each(
			`q | (sensor("ir left")) != 0 | 1 | (sensor("ir left")) or (bump) | [] | 0`)},
		{Question{TimeUntil: each("ir>9"), Policy: []Target{{Name: "behavior"}, {Name: "random"}, {Weights: map[string]string{"left": "bump", "advance": "not bump"}}}}, each(
			"q/behavior | 1 | 1 | ir > 9 | [] | 0.02",
			"q/random | 1 | 1 | ir > 9 | [1 1 1] | 0.02",
			"q/advance=not bump left=bump | 1 | 1 | ir > 9 | [not bump bump 0] | 0.02")},
		{Question{Cumulant: each("ir"), Gamma: each("0"), Policy: []Target{{Name: "all"}}}, each(
			"q/advance | ir | 0 |  | [1 0 0] | 0",
			"q/left | ir | 0 |  | [0 1 0] | 0",
			"q/right | ir | 0 |  | [0 0 1] | 0")},
		{Question{Outcome: each("bump"), Depth: 2, Policy: []Target{{Name: "advance"}, {Name: "left"}}}, each(
			"q/advance | bump | 0 |  | [1 0 0] | 0",
			"q/left | bump | 0 |  | [0 1 0] | 0",
			`q/advance/advance | prediction("q/advance") | 0 |  | [1 0 0] | 0`,
			`q/advance/left | prediction("q/left") | 0 |  | [1 0 0] | 0`,
			`q/left/advance | prediction("q/advance") | 0 |  | [0 1 0] | 0`,
			`q/left/left | prediction("q/left") | 0 |  | [0 1 0] | 0`)},
	} {
		c.question.Name = "q"
		var got []string
		for _, g := range expanded(t, c.question) {
			var weights []string
			if g.Policy != nil {
				weights = g.Policy.Weights
			}
			got = append(got, fmt.Sprintf("%s | %s | %s | %s | %v | %.3g", g.Name, g.Cumulant, g.Gamma, g.Until, weights, g.Scale))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
		}
	}
}

func TestExpandLabelsAndControl(t *testing.T) {
	gvfs := expanded(t,
		Question{Name: "a", Chance: each("bump"), Horizon: oneSecond, Policy: []Target{{Name: "left"}}},
		Question{Name: "b", Most: each("ir"), Gamma: each("0.9")},
		Question{Name: "c", Outcome: each("bump"), Depth: 7},
	)
	want := Labels{Question: "a", Sensor: "bump", Horizon: "1s", Policy: "left"}
	if *gvfs[0].Labels != want {
		t.Errorf("labels are %+v, want %+v", *gvfs[0].Labels, want)
	}
	if gvfs[1].Learning.Algorithm != GreedyGQ || gvfs[1].Policy != nil {
		t.Errorf("the control question is %+v", gvfs[1])
	}
	got := len(gvfs) - 2
	if got != 3279 {
		t.Errorf("%d sequences, want 3279", got)
	}
}

func TestExpandRefuses(t *testing.T) {
	policy := func(weights map[string]string) Question {
		return Question{Chance: each("bump"), Horizon: oneSecond, Policy: []Target{{Weights: weights}}}
	}
	for want, q := range map[string]Question{
		"say what to predict":                   {Horizon: oneSecond},
		"both a number and a sensor":            {Cumulant: each("7"), Horizon: oneSecond},
		"say how far":                           {Cumulant: each("ir")},
		"chance: cannot be used with":           {Cumulant: each("ir"), Chance: each("bump")},
		"horizon or gamma, not both":            {Cumulant: each("ir"), Horizon: oneSecond, Gamma: each("0")},
		"shorter than the period, 20ms":         {Cumulant: each("ir"), Horizon: []time.Duration{time.Millisecond}},
		"4320000 steps":                         {Cumulant: each("ir"), Horizon: []time.Duration{24 * time.Hour}},
		"1.5 is not between":                    {Cumulant: each("ir"), Gamma: each("1.5")},
		"never ends":                            {Cumulant: each("ir"), Gamma: each("1")},
		"must be a number below 1":              {Average: each("ir"), Gamma: each("bump")},
		"cannot be reported":                    {Chance: each("ir"), Horizon: oneSecond, Report: ReportAverage},
		`"ir" is listed twice`:                  {Cumulant: each("ir", "all"), Horizon: oneSecond},
		`matches "bmp*"; did you mean "bump"`:   {Cumulant: each("bmp*"), Horizon: oneSecond},
		`until: unknown sensor "bmup"`:          {Cumulant: each("ir"), Until: each("bmup")},
		"finds its own policy":                  {Most: each("ir"), Horizon: oneSecond, Policy: []Target{{Name: "left"}}},
		"not td":                                {Most: each("ir"), Horizon: oneSecond, Learning: Learning{Algorithm: TD}},
		"only outcome":                          {Cumulant: each("ir"), Horizon: oneSecond, Depth: 2},
		"needs a depth":                         {Outcome: each("ir")},
		"takes no horizon":                      {Outcome: each("ir"), Depth: 2, Horizon: oneSecond},
		"to 5230176602; the limit is 4194304":   {Outcome: each("ir"), Depth: 20},
		"add up to 0.9":                         policy(map[string]string{"left": "0.8", "right": "0.1"}),
		"left: -1 is negative":                  policy(map[string]string{"left": "-1"}),
		"never takes any action":                policy(map[string]string{"left": "0"}),
		`action "lfet"; did you mean "left"?`:   policy(map[string]string{"lfet": "1"}),
		"would be 300 bytes long":               {Name: strings.Repeat("n", 300), Cumulant: each("ir"), Horizon: oneSecond},
		"an earlier question has the same name": {Name: "first", Cumulant: each("ir"), Horizon: oneSecond},
		`two GVFs would be named "first/ir"`:    {Name: "first/ir", Cumulant: each("ir"), Horizon: oneSecond},
	} {
		if q.Name == "" {
			q.Name = "q"
		}
		first := Question{Name: "first", Average: each("bump", "ir"), Horizon: oneSecond}
		_, err := Expand([]Question{first, q}, askPeriod, askSensors, askActions)
		mistake, ok := errors.AsType[*Error](err)
		if !ok || mistake.Index != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkExpand(b *testing.B) {
	wide := Question{Name: "wide"}
	for i := range 1000 {
		wide.Cumulant = append(wide.Cumulant, "ir > "+strconv.Itoa(i))
		wide.Horizon = append(wide.Horizon, time.Duration(i+1)*askPeriod)
	}
	for _, q := range []Question{wide, {Name: "sequences", Outcome: each("bump"), Depth: 12}} {
		b.Run(q.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.ReportMetric(float64(len(expanded(b, q))), "GVFs")
			}
		})
	}
}
