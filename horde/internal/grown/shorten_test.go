package grown

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/horde/spec"
)

func TestShorteningKeepsRareEventsAndTheirOdds(t *testing.T) {
	const frames = 1_000_000
	p, err := plan.New(spec.Spec{
		Sensors: []signal.Sensor{{Name: "bump"}, {Name: "noise"}},
		GVFs:    []question.GVF{{Name: "chance", Cumulant: "bump", Until: "bump", Gamma: "0.9"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ apart, leastKept int }{{10_000, 99}, {2500, 180}, {100, 500}} {
		store, random := experience.NewStore(p.Experience), rand.New(rand.NewPCG(1, 2))
		for frame := range frames {
			added := store.Add(1)
			added.Mark(-1, false, false)
			added.Readings()[0], added.Readings()[1] = float32((frame%c.apart+1)/c.apart), random.Float32()
		}
		p.Growth.Frames = 1 << 16
		short := shorten(p, store.Sample(), nil)
		var kept int
		var events, total float64
		for _, visit := range short.Frames() {
			bump := visit.Readings()[0]
			kept, events, total = kept+int(bump), events+float64(bump*visit.Weight), total+float64(visit.Weight)
		}
		if short.Len() > p.Growth.Frames*11/10 || kept < c.leastKept || math.Abs(events*float64(c.apart)/frames-1) > 0.03 || math.Abs(total/frames-1) > 0.03 {
			t.Errorf("%+v: %d frames with %d events stand for %.0f with %.0f", c, short.Len(), kept, total, events)
		}
		runtime.KeepAlive(store)
	}
}
