package outage

import (
	"strings"
	"testing"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

func TestWhatDependsOnASensor(t *testing.T) {
	const a, b, c, spare = 0, 1, 2, 3
	onC := []features.Spec{{Bias: &features.Bias{}}, {Tiles: &features.Tiles{Input: "c"}}}
	for name, test := range map[string]struct {
		features  []features.Spec
		discovers bool
		stale     int
		want      string
	}{
		"derived, cumulant and chain": {onC, false, a, "a twice chained plain"},
		"until and behaviour":         {onC, false, b, "b ends steered"},
		"a feature":                   {onC, false, c, "c chained plain ends steered"},
		"nothing":                     {onC, false, spare, "spare"},
		"automatic features":          {nil, false, spare, "spare chained plain ends steered"},
		"discovery":                   {onC, true, spare, "spare chained plain ends steered"},
		"a history, which gaps wipe":  {[]features.Spec{{History: &features.History{Input: "c"}}}, false, b, "b chained plain ends steered"},
	} {
		spec := &horde.Spec{
			Sensors:  []signal.Sensor{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "spare"}, {Name: "twice"}},
			Actions:  []string{"go"},
			Behavior: horde.Behavior{Probability: "b"},
			Features: test.features,
			GVFs: []horde.GVF{
				{Name: "chained", Cumulant: `prediction("plain")`, Gamma: "0"},
				{Name: "plain", Cumulant: "twice", Gamma: "0"},
				{Name: "ends", Cumulant: "1", Gamma: "1", Until: "b > 1"},
				{Name: "steered", Cumulant: "1", Gamma: "0", Policy: &horde.Policy{Weights: []string{"1"}}},
			},
		}
		o := NewGraph(spec, []string{"", "", "", "", "2 * a"}, test.discovers).Outage([]int{test.stale})
		var got []string
		for i, sensor := range spec.Sensors {
			if o.SensorCause(i) == o.Stale[0] {
				got = append(got, sensor.Name)
			}
		}
		for i, gvf := range spec.GVFs {
			if o.GVFCause(i) == o.Stale[0] {
				got = append(got, gvf.Name)
			}
		}
		if strings.Join(got, " ") != test.want || o.AnyGVFs != (test.want != "spare") {
			t.Errorf("%s: got %v and %v, want %s", name, got, o.AnyGVFs, test.want)
		}
	}
}
