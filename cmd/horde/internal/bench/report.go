package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/workload"
)

// A Report prints timings as tables, a row as soon as it is known.
type Report struct {
	Out       io.Writer
	Threads   int
	MaxBytes  int64
	Yardstick string // a program to compare with, in place of the conventional learner
	Verify    bool
}

func (r Report) spec(w workload.Workload) horde.Spec {
	spec := w.Spec()
	spec.Threads, spec.MaxBytes, spec.Verification.Off, spec.Experience.Off = r.Threads, r.MaxBytes, !r.Verify, !r.Verify
	return spec
}

// Workloads times each workload beside the rival.
func (r Report) Workloads(ctx context.Context, workloads []workload.Workload) error {
	const row = "%-16s %10s %9s %9s %9s %13s %8s %8s\n"
	rival := "conventional"
	if r.Yardstick != "" {
		rival = "yardstick"
	}
	fmt.Fprintf(r.Out, "Instruction set %s; threads %d; one core reads memory at %.0f GB/s.\n\n",
		horde.InstructionSet(), r.Threads, Bandwidth(int(min(r.MaxBytes/4, 512<<20))&^0xffff)/1e9)
	fmt.Fprintf(r.Out, row, "workload", "GVFs", "features", "step", "p99", rival, "speed-up", "GB/s")
	for _, w := range workloads {
		timing, err := Horde(ctx, w, r.spec(w))
		if tooLarge, ok := errors.AsType[*horde.TooLargeError](err); ok {
			fmt.Fprintf(r.Out, "%-16s not run: it needs %s of memory\n", w.Name, humanize.IBytes(uint64(tooLarge.Size.Bytes)))
			continue
		} else if err != nil {
			return err
		}
		other, err := r.rival(ctx, w)
		if err != nil {
			return err
		}
		traffic := "-"
		if w.IsStandard() {
			traffic = fmt.Sprintf("%.0f", w.Traffic()/timing.Mean.Seconds()/1e9)
		}
		fmt.Fprintf(r.Out, row, w.Name, humanize.Comma(int64(w.GVFs)), humanize.Comma(int64(w.Tilings*w.Tiles+w.Real)),
			brief(timing.Mean), brief(timing.P99), brief(other), fmt.Sprintf("%.1fx", other.Seconds()/timing.Mean.Seconds()), traffic)
	}
	return nil
}

func (r Report) rival(ctx context.Context, w workload.Workload) (time.Duration, error) {
	if r.Yardstick != "" {
		return Yardstick(ctx, r.Yardstick, w)
	}
	timing, err := Conventional(ctx, w)
	return timing.Mean, err
}

// Capacity prints how many GVFs this machine can hold.
func (r Report) Capacity(ctx context.Context) error {
	const row = "%-24s %12s %12s %12s\n"
	r.MaxBytes = min(r.MaxBytes/2, 6<<30) // more takes longer to map than it is worth
	fmt.Fprintf(r.Out, "GVFs that take half the period, with %d of %s features on (+: larger hordes were not tried, to spare memory):\n\n",
		Typical.Tilings, humanize.Comma(int64(Typical.Tilings*Typical.Tiles)))
	fmt.Fprintf(r.Out, row, "learner", "10 Hz", "100 Hz", "1,000 Hz")
	for _, learner := range []struct {
		name    string
		measure func(workload.Workload) (Timing, error)
	}{
		{"auto, verified (default)", func(w workload.Workload) (Timing, error) {
			spec := r.spec(w)
			spec.Verification.Off, spec.Experience.Off = false, false
			for i := range spec.GVFs {
				spec.GVFs[i].Learning = horde.Learning{}
			}
			return Horde(ctx, w, spec)
		}},
		{"td", func(w workload.Workload) (Timing, error) { return Horde(ctx, w, r.spec(w)) }},
		{"conventional td", func(w workload.Workload) (Timing, error) {
			if _, err := horde.Measure(r.spec(w)); err != nil {
				return Timing{}, err
			}
			return Conventional(ctx, w)
		}},
	} {
		capacities, err := Capacities([]int{10, 100, 1000}, learner.measure)
		if err != nil {
			return err
		}
		fmt.Fprintf(r.Out, row, learner.name, capacities[0], capacities[1], capacities[2])
	}
	return nil
}

// String rounds down to two figures, as timings are no finer.
func (c Capacity) String() string {
	unit := int(math.Pow10(max(0, len(fmt.Sprint(c.GVFs))-2)))
	text := humanize.Comma(int64(c.GVFs / unit * unit))
	if c.AtLeast {
		text += "+"
	}
	return text
}

func brief(d time.Duration) string {
	value, prefix := humanize.ComputeSI(d.Seconds())
	return fmt.Sprintf("%.3g %ss", min(value, 999), prefix)
}
