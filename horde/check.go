package horde

import (
	"math"
	"slices"
	"sync"

	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/internal/verify"
)

// AlarmSurprise is the surprise at which an alarm is raised.
const AlarmSurprise = 1

// A Check is the evidence about one GVF.
type Check struct {
	// Verified says that enough returns have been seen to measure the errors.
	// It does not say that they are small.
	Verified bool

	// Root mean square errors against real returns, in published units; NaN unless Verified.
	Error     float64 // of the predictions
	MeanError float64 // of predicting the average so far
	HoldError float64 // of predicting that the cumulant stays as it is

	Samples  float64 // returns behind the errors
	Events   float64 // times, in the window, that the cumulant changed or the question ended
	Coverage float64 // share of those returns that was seen to its end, from 0 to 1

	// RUPEE estimates the root projected Bellman error, in published units.
	// It is NaN unless the GVF has a gradient learner.
	RUPEE float64

	// Surprise is near zero while TD errors are as they used to be. A discovered GVF has none.
	Surprise float64
	Alarm    bool // Surprise has reached AlarmSurprise
}

// Checks is a copy of a horde's evidence, filled by [Horde.CopyChecks]. Once filled it may be read
// from any goroutine. The zero value holds no evidence.
type Checks struct {
	panels        []verify.Evidence
	plan          *plan.Plan
	starts, lanes []uint32
	quarantined   []bool // by GVF; empty if none is
	gvfsBySensor  func() [][]int32
}

// CopyChecks copies the evidence about all GVFs into dst, reusing its memory. Call it between steps.
// The evidence is up to 32 steps old.
func (h *Horde) CopyChecks(dst *Checks) {
	if h.plan.Spec.Verification.Off || h.workers == nil {
		*dst = Checks{}
		return
	}
	if h.gvfsBySensor == nil {
		h.gvfsBySensor = sync.OnceValue(h.plan.GVFsBySensor)
	}
	dst.plan, dst.starts, dst.lanes, dst.gvfsBySensor = h.plan, h.starts, h.lanes, h.gvfsBySensor
	dst.quarantined = append(dst.quarantined[:0], h.isQuarantined...)
	dst.panels = slices.Grow(dst.panels[:0], len(h.panels))[:len(h.panels)]
	for i, p := range h.panels {
		p.verifier.CopyEvidence(&dst.panels[i])
	}
}

// GVF returns the evidence about the GVF with index i. There is none about one that is quarantined.
func (c *Checks) GVF(i int) Check {
	evidence, lane := c.find(i)
	if evidence == nil {
		nan := math.NaN()
		return Check{Error: nan, MeanError: nan, HoldError: nan, RUPEE: nan}
	}
	r, scale := evidence.Result(lane), math.Abs(float64(c.plan.Scale(i)))
	if c.plan.IsDiscovered(i) { // discovery changes a question's world all the time, which is no news about the robot's
		r.Surprise = 0
	}
	return Check{
		Verified: r.Verified, Error: scale * r.Error, MeanError: scale * r.MeanError, HoldError: scale * r.HoldError,
		Samples: r.Samples, Events: r.Events, Coverage: r.Coverage, RUPEE: scale * r.RUPEE,
		Surprise: r.Surprise, Alarm: r.Surprise >= AlarmSurprise,
	}
}

// SensorSurprise returns the highest surprise among the GVFs that ask about the sensor with index s
// and no other, or if there are none, among all that ask about it.
func (c *Checks) SensorSurprise(s int) (surprise float64) {
	if c.gvfsBySensor == nil {
		return 0
	}
	for _, gvf := range c.gvfsBySensor()[s] {
		if evidence, lane := c.find(int(gvf)); evidence != nil {
			surprise = max(surprise, evidence.Surprise(lane))
		}
	}
	return surprise
}

func (c *Checks) find(gvf int) (*verify.Evidence, int) {
	if len(c.panels) == 0 || len(c.quarantined) > 0 && c.quarantined[gvf] {
		return nil, 0
	}
	at := c.lanes[gvf]
	next, _ := slices.BinarySearch(c.starts, at+1)
	return &c.panels[next-1], int(at - c.starts[next-1])
}
