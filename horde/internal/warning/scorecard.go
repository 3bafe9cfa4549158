package warning

import "math"

// leadBins spans at least eight times Within.
const leadBins = 512

// Counts are what an alarm has done.
type Counts struct {
	Events      uint64 `json:"events"`
	Caught      uint64 `json:"caught"`
	Alarms      uint64 `json:"alarms"`
	FalseAlarms uint64 `json:"false_alarms"`
	Prevented   uint64 `json:"prevented"` // alarms that were answered, and that no event followed
	Frames      uint64 `json:"frames"`    // that were scored
	FramesOn    uint64 `json:"frames_on"`
}

type tally struct {
	Counts
	leads [leadBins]uint32 // of the caught events; the last bin takes all longer ones
}

func binWidth(c *Config) int { return (8*c.Within + leadBins - 1) / leadBins }

func (t *tally) countFrame(age int32) {
	t.Frames++
	if age > 0 {
		t.FramesOn++
	}
	if age == 1 {
		t.Alarms++
	}
}

// countEvent takes a lead of zero for an event that was missed.
func (t *tally) countEvent(c *Config, lead int) {
	t.Events++
	if lead > 0 {
		t.Caught++
		t.leads[min(lead/binWidth(c), leadBins-1)]++
	}
}

func (t *tally) medianLead(c *Config) float64 {
	if t.Caught == 0 {
		return math.NaN()
	}
	ranked := func(rank uint64) (bin int) {
		for ; bin < leadBins-1 && rank >= uint64(t.leads[bin]); bin++ {
			rank -= uint64(t.leads[bin])
		}
		return bin
	}
	width := float64(binWidth(c))
	return float64(ranked((t.Caught-1)/2)+ranked(t.Caught/2))/2*width + (width-1)/2
}

// A Score is how one alarm has done.
type Score struct {
	Counts
	Threshold  float64 // NaN while it is learning
	MedianLead float64 // NaN until it has caught an event
}

// Score returns how the warning has done.
func (w *Warning) Score() Score {
	score := w.alarm.summary(&w.config)
	score.Threshold = max(score.Threshold, w.clock.floor())
	return score
}

func (a *alarm) summary(c *Config) Score {
	return Score{a.tally.Counts, float64(a.evidence.threshold), a.tally.medianLead(c)}
}

// A Baseline is how a threshold on one sensor has done.
type Baseline struct {
	Sensor string
	Below  bool // it is on below the threshold, not above
	Score
}

// Baseline returns the best threshold on one sensor: of those that catch about as many events as the warning,
// the one that is on least. False alarms cannot rank them, as one that is always on has none.
func (w *Warning) Baseline() (_ Baseline, found bool) {
	const slack = 0.05
	share := func(part, whole uint64) float64 { return float64(part) / float64(whole) }
	enough := min(share(w.alarm.tally.Caught, w.alarm.tally.Events), w.config.Catch) - slack
	var best *baseline
	for i := range w.baselines {
		b := &w.baselines[i]
		t := &b.tally
		if t.Caught > 0 && share(t.Caught, t.Events) >= enough &&
			(best == nil || share(t.FramesOn, t.Frames) < share(best.tally.FramesOn, best.tally.Frames)) {
			best = b
		}
	}
	if best == nil {
		return Baseline{}, false
	}
	score := best.summary(&w.config)
	score.Threshold *= best.sign
	return Baseline{best.Name, best.sign < 0, score}, true
}

// ResetScore starts the counts afresh, and keeps the threshold and its evidence.
func (w *Warning) ResetScore() {
	for _, a := range w.alarms() {
		a.tally = tally{}
	}
}
