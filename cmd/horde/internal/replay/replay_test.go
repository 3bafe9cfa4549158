package replay

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/pipeline"
	"github.com/horde/horde/horde"
	"github.com/horde/horde/sensors"
)

// driftingLog returns a config of 40 GVFs a sensor, and a CSV log of sensors that drift.
func driftingLog(t testing.TB, width, rows int) (*config.Config, []byte, [][]float64) {
	names, horizons := make([]string, width), make([]string, 40)
	for i := range names {
		names[i] = fmt.Sprint("s", i)
	}
	for i := range horizons {
		horizons[i] = fmt.Sprint(10*(i+1)*(i+1), "ms")
	}
	header := strings.Join(names, ",")
	cfg, err := config.Parse("drift.yaml", fmt.Appendf(nil, `
source: {period: 10ms}
threads: 1
sensors: [%s]
questions: [{name: coming, average: all, horizon: [%s]}]`, header, strings.Join(horizons, ",")))
	if err != nil {
		t.Fatal(err)
	}
	random, log, row := rand.New(rand.NewPCG(1, 2)), []byte(header+"\n"), make([]float64, width)
	var frames [][]float64
	for range rows {
		for i := range row {
			row[i] += float64(random.IntN(11) - 5)
			log = fmt.Append(log, row[i], ",")
		}
		log[len(log)-1] = '\n'
		frames = append(frames, slices.Clone(row))
	}
	return cfg, log, frames
}

func newReplay(t testing.TB, cfg *config.Config, log []byte) Replay {
	p, err := pipeline.New(cfg, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Horde.Close)
	frames, err := sensors.NewLog(bytes.NewReader(log), cfg.SourceOptions())
	if err != nil {
		t.Fatal(err)
	}
	return Replay{Pipeline: p, Log: frames}
}

func TestAFrameCostsNoAllocation(t *testing.T) {
	cfg, log, _ := driftingLog(t, 4, 1500)
	r := newReplay(t, cfg, log)
	table := NewTable(io.Discard, cfg.Spec.GVFs)
	step := func() {
		frame, err := r.Log.Next()
		if err == nil {
			err = table.Write(0, r.Pipeline.Step(frame).Predictions)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for r.Pipeline.Horde.Reliance() == nil { // growing features does allocate, so this looks between growths
		step()
	}
	if allocations := testing.AllocsPerRun(100, step); allocations > 0 {
		t.Errorf("%g allocations a frame", allocations)
	}
}

// BenchmarkReplay shows what a replay adds to the learner alone.
func BenchmarkReplay(b *testing.B) {
	for _, width := range []int{5, 54} {
		cfg, log, frames := driftingLog(b, width, 5000)
		b.Run(fmt.Sprint(cfg.Size.GVFs, "/learner"), func(b *testing.B) {
			for b.Loop() {
				h := newReplay(b, cfg, nil).Pipeline.Horde
				for _, readings := range frames {
					if err := h.Step(horde.Frame{Readings: readings}); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
		for _, output := range []string{"summary", "table"} {
			b.Run(fmt.Sprint(cfg.Size.GVFs, "/", output), func(b *testing.B) {
				for b.Loop() {
					r := newReplay(b, cfg, log)
					if output == "table" {
						r.Table = NewTable(io.Discard, cfg.Spec.GVFs)
					}
					summary, err := r.Run(b.Context())
					if err == nil {
						err = summary.WriteText(io.Discard)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
