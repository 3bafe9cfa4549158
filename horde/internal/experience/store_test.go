package experience

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

// newStore keeps the store alive, as its samples do not.
func newStore(t *testing.T, clips, clipFrames, sensors int) *Store {
	s := NewStore(Shape{Clips: clips, ClipFrames: clipFrames, Width: sensors + 1})
	t.Cleanup(func() { runtime.KeepAlive(s) })
	return s
}

// live adds so many frames of one sensor, and thins the store as a horde does, but without fading.
func live(s *Store, frames int, reading func(frame uint64) float32) {
	for range frames {
		x := reading(s.Offered)
		copy(s.Add(1), Frame{1, x})
		if s.Crowded() {
			s.Keep(s.Sample().Thin(s.Roomy(), nil))
		}
	}
}

func number(frame uint64) float32 { return float32(frame) }

func TestAShapeUsesMostOfItsBytesAndNoMore(t *testing.T) {
	for _, bytes := range []int64{-1, 0, 1e4, 1e6, 32e6, 1e9} {
		for _, sensors := range []int{0, 1, 20, 5000} {
			s, roomy := NewShape(bytes, sensors), bytes >= int64(8*128*4*(sensors+1))
			if roomy && (s.Bytes() > bytes || s.Bytes() < bytes*7/8) || !roomy && s.Clips != 0 {
				t.Errorf("%d bytes for %d sensors: %+v", bytes, sensors, s)
			}
		}
	}
}

func TestAddNeitherAllocatesNorOverfills(t *testing.T) {
	s := newStore(t, 8, 4, 1)
	allocations := testing.AllocsPerRun(1, func() { // it runs twice
		for range 20 {
			s.Add(1)
		}
	})
	if allocations != 0 || s.Sample().Len() != 32 || s.Offered != 40 {
		t.Errorf("%g allocations, and %d of %d frames kept", allocations, s.Sample().Len(), s.Offered)
	}
}

func TestFramesAreBrokenWhereOthersWereThinnedOut(t *testing.T) {
	s := newStore(t, 16, 4, 1)
	live(s, 1001, number)
	last := float32(-2)
	for _, visit := range s.Sample().Before(999).Frames() {
		x := visit.Readings()[0]
		if x <= last || visit.Broken != (x != last+1) {
			t.Errorf("frame %g follows %g, and broken is %t", x, last, visit.Broken)
		}
		last = x
	}
	if last >= 999 || s.Sample().First(9).Len() != 9 {
		t.Errorf("Before(999) ends at %g, and First(9) has %d frames", last, s.Sample().First(9).Len())
	}
}

func TestACopyIsOfTheSampledFramesOrOfNone(t *testing.T) {
	s := newStore(t, 16, 4, 1)
	live(s, 50, number) // the last clip is half full
	sample, done := s.Sample(), make(chan struct{})
	check := func() (copied int) {
		for _, c := range sample.Clips {
			var want []float32
			for frame := c.Start; frame < min(c.Start+4, 50); frame++ {
				want = append(want, 1, number(frame))
			}
			if got := s.Copy(nil, c); slices.Equal(got, want) {
				copied++
			} else if got != nil {
				t.Errorf("got %v, want %v", got, want)
			}
		}
		return copied
	}
	go func() { // for the race detector
		defer close(done)
		check()
	}()
	live(s, 50, number)
	<-done
	if copied := check(); copied == 0 || copied == len(sample.Clips) {
		t.Errorf("%d of %d clips were copied, though some were dropped and some kept", copied, len(sample.Clips))
	}
}

func TestKeepSparesFramesThatCameWhileThinning(t *testing.T) {
	s := newStore(t, 16, 4, 1)
	live(s, 32, number)
	thinned := s.Sample().Thin(4, nil)
	live(s, 8, number)
	if s.Keep(thinned); s.Sample().Len() != 4*4+8 {
		t.Errorf("%d frames were kept", s.Sample().Len())
	}
}

func TestThinningIsUnbiased(t *testing.T) {
	// The readings are skewed and drift, so that favouring the usual, the odd, the old or the new would show.
	const runs, frames = 200, 200
	var bias, squares float64
	for run := range uint64(runs) {
		s, rng := newStore(t, 16, 1, 1), rand.New(rand.NewPCG(run, 1))
		s.Offered = run * frames // which seeds the lottery
		var miss, weight float64
		live(s, frames, func(frame uint64) float32 {
			x := rng.ExpFloat64() + float64(frame%frames)/frames
			miss -= x / frames
			return float32(x)
		})
		for _, visit := range s.Sample().Frames() {
			miss, weight = miss+float64(visit.Weight*visit.Readings()[0])/frames, weight+float64(visit.Weight)
		}
		if math.Abs(weight-frames) > 0.01 {
			t.Fatalf("the weights of %d frames add up to %g", frames, weight)
		}
		bias, squares = bias+miss/runs, squares+miss*miss/runs
	}
	if limit := 3 * math.Sqrt(squares/runs); math.Abs(bias) > limit {
		t.Errorf("the weighted mean is off by %g, and chance explains %g", bias, limit)
	}
}

func TestThinningKeepsRareEventsAndVariety(t *testing.T) {
	s, rng := newStore(t, 16, 8, 1), rand.New(rand.NewPCG(1, 2))
	live(s, 8000, func(frame uint64) float32 {
		switch {
		case frame < 32: // four places, once each
			return float32(10 * (1 + frame/8))
		case frame == 100: // a bump of one frame
			return -10
		}
		return 0.1 * rng.Float32()
	})
	weights := map[float32]float32{}
	for _, visit := range s.Sample().Frames() {
		weights[visit.Readings()[0]] += visit.Weight
	}
	for reading, want := range map[float32]float32{10: 8, 20: 8, 30: 8, 40: 8, -10: 1} {
		if weights[reading] != want {
			t.Errorf("the reading %g weighs %g, want %g", reading, weights[reading], want)
		}
	}
}

func TestFadingAndTypicalFrames(t *testing.T) {
	for name, c := range map[string]struct {
		weights []float32
		fade    float32
		want    []float32 // two frames
	}{
		"the latest if none was thinned": {[]float32{9, 1, 1, 1}, 1, []float32{2, 3}},
		"otherwise by weight":            {[]float32{9, 1, 9, 1}, 1, []float32{0, 2}},
		"none twice":                     {[]float32{1, 1, 99, 1}, 1, []float32{2}},
		"the newest does not fade":       {[]float32{9, 1, 9, 1}, 0.001, []float32{3}},
	} {
		s := Sample{Width: 1}
		for i, weight := range c.weights {
			s.Clips = append(s.Clips, Clip{Start: uint64(i), Weight: weight, Values: []float32{float32(i)}})
		}
		s.Fade(c.fade)
		var got []float32
		for _, visit := range s.Typical(2).Frames() {
			got = append(got, visit.Frame...)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
