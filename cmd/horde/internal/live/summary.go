package live

import (
	"math"
	"slices"

	"github.com/horde/horde/horde"
)

// rankedCount is the length of the lists of best and worst GVFs.
const rankedCount = 8

const gvfsPerPiece = 512

type evidence struct {
	checks     horde.Checks
	scorecards []horde.Scorecard
	summary    *Summary // made by the first reader that needs it
}

func (e *evidence) copyFrom(learner Learner) {
	learner.CopyChecks(&e.checks)
	e.scorecards, e.summary = learner.AppendScorecards(e.scorecards[:0]), nil
}

// A Tally sums up the evidence about some GVFs.
type Tally struct {
	GVFs, Verified, Better, Alarmed, Quarantined int // Better: less error than both baselines

	RelativeError float64 // the median; NaN if no GVF has one
	Surprise      float64 // the greatest
}

// A Summary is the evidence about a whole horde. It never changes, so it may be kept.
type Summary struct {
	All         Tally
	Questions   []Tally            // in the order of View.Questions
	Best, Worst []int              // GVFs by relative error, the most extreme first
	Quarantines []horde.Quarantine // those that last
}

// RelativeError returns a GVF's error as a share of the better baseline's. It is NaN if the GVF is
// unverified, or if a baseline is perfect and so there was nothing to learn.
func RelativeError(check horde.Check) float64 {
	baseline := min(check.MeanError, check.HoldError)
	if !check.Verified || !(baseline > 0) {
		return math.NaN()
	}
	return check.Error / baseline
}

// Summary sums up the evidence. Between small pieces of the work it calls giveWay, from Board.Pacer.
func (v *View) Summary(giveWay func()) *Summary {
	v.evidenceReaders.Lock()
	defer v.evidenceReaders.Unlock()
	var quarantines []horde.Quarantine
	v.readStep(func(s *Snapshot) { quarantines = s.quarantines() })
	e := v.evidence.newest()
	if e.summary != nil && slices.Equal(e.summary.Quarantines, quarantines) {
		return e.summary
	}

	withheld := make([]bool, len(v.GVFs))
	for _, q := range quarantines {
		withheld[q.GVF] = true
	}
	e.summary = summarize(v.Questions, withheld, func(gvf int) horde.Check {
		if gvf%gvfsPerPiece == 0 {
			giveWay()
		}
		return e.checks.GVF(gvf)
	})
	e.summary.Quarantines = quarantines
	return e.summary
}

func summarize(questions []Question, withheld []bool, check func(gvf int) horde.Check) *Summary {
	summary := &Summary{Questions: make([]Tally, len(questions))}
	var best, worst ranking
	relatives := make([]float64, 0, len(withheld))
	for q, question := range questions {
		tally := &summary.Questions[q]
		tally.GVFs = len(question.GVFs)
		first := len(relatives)
		for _, i := range question.GVFs {
			if withheld[i] {
				tally.Quarantined++
				continue
			}
			c := check(i)
			tally.count(c)
			if relative := RelativeError(c); !math.IsNaN(relative) {
				relatives = append(relatives, relative)
				best.offer(i, relative)
				worst.offer(i, -relative)
			}
		}
		tally.RelativeError = median(relatives[first:])
		summary.All.add(tally)
	}
	summary.All.RelativeError = median(relatives)
	summary.Best, summary.Worst = best.gvfs, worst.gvfs
	return summary
}

func (t *Tally) count(c horde.Check) {
	if c.Verified {
		t.Verified++
	}
	if RelativeError(c) < 1 {
		t.Better++
	}
	if c.Alarm {
		t.Alarmed++
	}
	if c.Surprise > t.Surprise {
		t.Surprise = c.Surprise
	}
}

func (t *Tally) add(other *Tally) {
	t.GVFs += other.GVFs
	t.Verified += other.Verified
	t.Better += other.Better
	t.Alarmed += other.Alarmed
	t.Quarantined += other.Quarantined
	t.Surprise = max(t.Surprise, other.Surprise)
}

// median returns the upper middle value, by quickselect: sorting would cost a fifth of a scrape.
// It reorders values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	middle := len(values) / 2
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[middle], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			low = i
		}
		if middle < i {
			high = j
		}
	}
	return values[middle]
}

// A ranking keeps the GVFs with the lowest scores.
type ranking struct {
	gvfs   []int
	scores []float64
}

func (r *ranking) offer(gvf int, score float64) {
	if len(r.scores) == rankedCount {
		if score >= r.scores[rankedCount-1] {
			return
		}
		r.gvfs, r.scores = r.gvfs[:rankedCount-1], r.scores[:rankedCount-1]
	}
	at, _ := slices.BinarySearch(r.scores, score)
	r.gvfs, r.scores = slices.Insert(r.gvfs, at, gvf), slices.Insert(r.scores, at, score)
}
