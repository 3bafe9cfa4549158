package experience

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/horde/horde/horde/signal"
)

type sensors = []signal.Sensor

func clip(start uint64, values ...float32) Clip { return Clip{Start: start, Weight: 1, Values: values} }

// translate returns the frames that a store of 8 clips of 2 holds afterwards.
func translate(t *testing.T, from, to Layout, clips ...Clip) (frames []Frame, err error) {
	s := newStore(t, 8, 2, len(to.Sensors))
	translator, err := NewTranslator(s, from, to)
	for i := 0; translator != nil && err == nil && i < len(clips); i++ {
		err = translator.Add(clips[i])
	}
	for _, visit := range s.Sample().Frames() {
		if !(visit.Weight > 0 && visit.Weight <= math.MaxFloat32) || visit.Action() < -1 || visit.Action() >= len(to.Actions) {
			t.Errorf("a frame has weight %g and action %d", visit.Weight, visit.Action())
		}
		frames = append(frames, visit.Frame)
	}
	return frames, err
}

func TestSensorsAndActionsGoByName(t *testing.T) {
	from := Layout{Sensors: sensors{{Name: "a"}, {Name: "b"}, {Name: "d", Expr: "a + b"}}, Actions: []string{"left", "right"}}
	old := clip(0, 2, 1, 10, 77, -3, 2, 20, 88) // d is not a + b, so that it shows whether it was worked out again
	for name, c := range map[string]struct {
		sensors sensors
		actions []string
		want    string
	}{
		"the same":          {from.Sensors, from.Actions, "[[2 1 10 77] [-3 2 20 88]]"},
		"reordered":         {sensors{{Name: "b"}, {Name: "a"}}, []string{"right", "left"}, "[[3 10 1] [-2 20 2]]"},
		"added and removed": {sensors{{Name: "c"}, {Name: "b"}}, []string{"right"}, "[[1 NaN 10] [-2 NaN 20]]"},
		"read another way":  {sensors{{Name: "a", Decoding: "signed"}, {Name: "b"}, {Name: "d", Expr: "a + b"}}, nil, "[[1 NaN 10 NaN] [-1 NaN 20 NaN]]"},
		"derived anew":      {sensors{{Name: "a"}, {Name: "d", Expr: "3 * a"}, {Name: "e", Expr: "d + 1"}}, nil, "[[1 1 3 4] [-1 2 6 7]]"},
		"from the missing":  {sensors{{Name: "c"}, {Name: "d", Expr: "c > 0"}}, nil, "[[1 NaN NaN] [-1 NaN NaN]]"},
		"not finite":        {sensors{{Name: "a"}, {Name: "d", Expr: "1 / (a - 1)"}}, nil, "[[1 1 NaN] [-1 2 1]]"},
	} {
		if got, err := translate(t, from, Layout{Sensors: c.sensors, Actions: c.actions}, old); err != nil || fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v and %v, want %s", name, got, err, c.want)
		}
	}
}

func TestFramesAreResampled(t *testing.T) {
	level, ticks := sensors{{Name: "x"}}, sensors{{Name: "x", PerStep: true}}
	for name, c := range map[string]struct {
		sensors sensors
		period  time.Duration // it was 20
		clips   []Clip
		want    string
	}{
		"faster, with one gap":   {level, 10, []Clip{clip(0, 1, 5, -1, 6)}, "[[1 5] [1 5] [-1 6] [1 6]]"},
		"slower, with the gap":   {level, 40, []Clip{clip(0, 1, 5, -1, 6, 1, 7, 1, 8, 1, 9)}, "[[1 5] [-1 7] [1 9]]"},
		"ticks are split":        {ticks, 10, []Clip{clip(0, 1, 6)}, "[[1 3] [1 3]]"},
		"ticks are scaled up":    {ticks, 40, []Clip{clip(0, 1, 6, 1, 6, 1, 6)}, "[[1 12] [1 12]]"},
		"a bump is not missed":   {level, 40, []Clip{clip(0, 1, 0, 1, 1), clip(2, 1, 0, 1, 0, 1, 0)}, "[[1 0] [1 1] [1 0]]"},
		"nor moved to far later": {level, 40, []Clip{clip(0, 1, 0, 1, 1), clip(100, 1, 0)}, "[[1 0] [1 0]]"},
		"an unknown period":      {level, 0, []Clip{clip(0, 1, 5, 1, 6)}, "[[1 5] [1 6]]"},
		"far too fast":           {level, 1, []Clip{clip(0, 1, 5)}, "[]"},
		"far too slow":           {level, math.MaxInt64, []Clip{clip(0, 1, 5)}, "[]"},
	} {
		got, err := translate(t, Layout{Period: 20, Sensors: c.sensors}, Layout{Period: c.period, Sensors: c.sensors}, c.clips...)
		if err != nil || fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v and %v, want %s", name, got, err, c.want)
		}
	}
}

func TestRecallThinsOnlyWhatDoesNotFit(t *testing.T) {
	layout := Layout{Sensors: sensors{{Name: "x"}}}
	frames := func(start uint64, n int) Clip { return clip(start, make([]float32, 2*n)...) }
	for name, c := range map[string]struct {
		clips []Clip
		want  int
	}{
		"a full store":         {[]Clip{frames(0, 16)}, 16},
		"a frame more":         {[]Clip{frames(0, 17)}, 6*2 + 1},
		"one after a lost one": {[]Clip{frames(0, 15), frames(16, 1)}, 5*2 + 1 + 1},
	} {
		if got, err := translate(t, layout, layout, c.clips...); err != nil || len(got) != c.want {
			t.Errorf("%s: got %d frames and %v, want %d", name, len(got), err, c.want)
		}
	}
}

func TestMalformedExperienceIsRefused(t *testing.T) {
	layout, frame := Layout{Sensors: sensors{{Name: "x"}}}, []float32{1, 5}
	for name, c := range map[string]Clip{
		"half a frame":       clip(10, 1, 5, 1),
		"out of order":       clip(5, frame...),
		"absurdly late":      clip(math.MaxUint64, frame...),
		"no weight":          {Start: 10, Values: frame},
		"a negative weight":  {Start: 10, Weight: -1, Values: frame},
		"a NaN weight":       {Start: 10, Weight: float32(math.NaN()), Values: frame},
		"an infinite weight": {Start: 10, Weight: float32(math.Inf(1)), Values: frame},
	} {
		if got, err := translate(t, layout, layout, clip(5, frame...), c); err == nil || len(got) != 1 {
			t.Errorf("%s: got %v and %v", name, got, err)
		}
	}
	if _, err := translate(t, Layout{Sensors: sensors{{Name: "x", Expr: "gone + 1"}}}, layout); err == nil {
		t.Error("a sensor that is derived from none was accepted")
	}
}

// Whatever is in a file, nothing panics, and what is stored has sound weights and actions.
func FuzzTranslator(f *testing.F) {
	odd, _ := binary.Append(nil, binary.LittleEndian, []float32{float32(math.NaN()), 1, 3e38, float32(math.Inf(-1)), -3e38, 0, 99, 0, 1})
	f.Add(int64(20), uint8(2), "x + 1", uint64(3), float32(1), odd)
	f.Add(int64(320), uint8(2), "y", uint64(100), float32(9e19), odd)
	f.Add(int64(7), uint8(0), "", uint64(9), float32(1e-45), odd)
	f.Add(int64(math.MinInt64), uint8(1), "(", uint64(1<<48), float32(1), odd[:8])
	f.Fuzz(func(t *testing.T, period int64, count uint8, expr string, stride uint64, weight float32, data []byte) {
		from := Layout{Period: time.Duration(period), Sensors: sensors{{Name: "x"}, {Name: "y", Expr: expr}, {Name: "x"}}[:count%4], Actions: []string{"a", "b"}}
		to := Layout{Period: 20, Sensors: sensors{{Name: "x", PerStep: true}, {Name: "y", Expr: "1 / x"}}, Actions: []string{"b"}}
		values := make([]float32, min(len(data)/4, 60))
		if _, err := binary.Decode(data, binary.LittleEndian, values); err != nil {
			t.Fatal(err)
		}
		var clips []Clip
		for i := range uint64(10) {
			clips = append(clips, Clip{Start: i * stride, Weight: weight, Values: values})
		}
		_, _ = translate(t, from, to, clips...) // it may refuse them
	})
}
