package outage

import (
	"slices"
	"strings"
	"testing"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

func TestWhatAStaleSensorWithdraws(t *testing.T) {
	const a, b, c, spare, twice = 0, 1, 2, 3, 4
	const chained, ends = 0, 2
	onC := []features.Spec{{Bias: &features.Bias{}}, {Tiles: &features.Tiles{Input: "c"}}}
	history := []features.Spec{{History: &features.History{Input: "c"}}}
	discovered := []horde.GVF{
		{Name: "discovered/1:chance", Labels: &horde.Labels{Sensor: "spare"}, Cumulant: "(spare > mean(spare)) != 0"},
		{Name: "discovered/2:next", Labels: &horde.Labels{Sensor: "discovered/1"}, Cumulant: signal.Prediction("discovered/1")},
		{Name: "discovered/3:vacant", Labels: &horde.Labels{}, Cumulant: "0"},
	}
	for name, test := range map[string]struct {
		robot    Robot
		features []features.Spec
		stale    []int
		want     string
	}{
		"watched: derived, cumulant and chain": {Robot{}, nil, []int{a}, "a twice chained plain"},
		"watched: until, but not behaviour":    {Robot{}, history, []int{b}, "b ends"},
		"watched: a policy, but no feature":    {Robot{}, onC, []int{c}, "c steered"},
		"watched: automatic features":          {Robot{}, nil, []int{spare}, "spare"},
		"watched: discovery":                   {Robot{Discovered: discovered}, onC, []int{spare}, "spare discovered/1:chance discovered/2:next"},
		"control reads another":                {Robot{ControlSensors: []int{b}}, nil, []int{a}, "a twice chained plain"},

		"a chain":                    {Robot{ControlGVFs: []int{chained}}, onC, []int{a}, "stop:a pause a twice chained plain"},
		"a derived sensor":           {Robot{ControlSensors: []int{twice}}, onC, []int{a}, "stop:a pause a twice chained plain"},
		"until and behaviour":        {Robot{ControlGVFs: []int{ends}}, onC, []int{b}, "stop:b pause b ends steered"},
		"a feature":                  {Robot{ControlGVFs: []int{ends}}, onC, []int{c}, "stop:c pause c chained plain ends steered"},
		"automatic features":         {Robot{ControlGVFs: []int{ends}}, nil, []int{spare}, "stop:spare pause spare chained plain ends steered"},
		"a history, which gaps wipe": {Robot{ControlSensors: []int{b}}, history, []int{b}, "stop:b pause b chained plain ends steered"},
		"one of each":                {Robot{ControlSensors: []int{spare}}, onC, []int{c, spare}, "stop:spare c spare steered"},
	} {
		robot := test.robot
		robot.Derived = []string{"", "", "", "", "2 * a"}
		robot.Spec = &horde.Spec{
			Sensors:  []signal.Sensor{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "spare"}, {Name: "twice"}},
			Actions:  []string{"go"},
			Behavior: horde.Behavior{Probability: "b"},
			Features: test.features,
			GVFs: []horde.GVF{
				{Name: "chained", Cumulant: `prediction("plain")`, Gamma: "0"},
				{Name: "plain", Cumulant: "twice", Gamma: "0"},
				{Name: "ends", Cumulant: "1", Gamma: "1", Until: "b > 1"},
				{Name: "steered", Cumulant: "1", Gamma: "0", Policy: &horde.Policy{Weights: []string{"c"}}},
			},
		}
		o := NewGraph(robot).Outage(test.stale)
		var got []string
		note := func(holds bool, word string) {
			if holds {
				got = append(got, word)
			}
		}
		note(o.Steering != "", "stop:"+o.Steering)
		note(o.Pauses, "pause")
		for i, sensor := range robot.Spec.Sensors {
			note(o.HasSensor(i), sensor.Name)
		}
		for i, gvf := range slices.Concat(robot.Spec.GVFs, robot.Discovered) {
			note(o.HasGVF(i), gvf.Name)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", name, got, test.want)
		}
	}
}
