package warning

import (
	"math"
	"slices"
)

// FewestEvents is how many events it takes to set a threshold.
const FewestEvents = 10

const (
	keptEvents = 256
	band       = 0.75 // on either side of catch, as a share of the events that may be missed
)

// evidence is what the score was before the latest events, and the threshold that follows from it.
type evidence struct {
	peaks     []peak // highest first
	threshold float32
}

// A peak is the highest threshold that would have caught an event.
type peak struct {
	Score float32 `json:"score"`
	Later int32   `json:"later"` // events since
}

func newEvidence() evidence {
	return evidence{peaks: make([]peak, 0, keptEvents), threshold: float32(math.NaN())}
}

func (e *evidence) learning() bool { return len(e.peaks) < FewestEvents }

func (e *evidence) add(score float32, catch float64) {
	e.peaks = slices.DeleteFunc(e.peaks, func(p peak) bool { return p.Later == keptEvents-1 })
	at := 0
	for i := range e.peaks {
		e.peaks[i].Later++
		if e.peaks[i].Score > score {
			at++
		}
	}
	e.peaks = slices.Insert(e.peaks, at, peak{Score: score})
	e.choose(catch)
}

// choose sets the threshold to a weighted quantile of the peaks. The oldest event weighs 1, the next 2,
// and so on, since early predictions are poor. The few peaks near the quantile lie far apart, so it is
// the mean over a band of shares around catch (a kernel quantile estimate), which one event moves little.
func (e *evidence) choose(catch float64) {
	e.threshold = float32(math.NaN())
	if e.learning() {
		return
	}
	n := len(e.peaks)
	total := float64(n * (n + 1) / 2)
	reach := band * min(catch, 1-catch) * total
	from, to := catch*total-reach-0.5, catch*total+reach // never empty
	var caught, sum, weights float64
	for _, p := range e.peaks {
		before := caught
		caught += float64(n - int(p.Later))
		overlap := max(min(caught, to)-max(before, from), 0)
		sum, weights = sum+overlap*float64(p.Score), weights+overlap
	}
	e.threshold = float32(sum / weights)
}
