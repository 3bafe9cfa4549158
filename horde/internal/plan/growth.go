package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/internal/auto"
	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/spec"
)

// Growth says what features are grown from, and bounds the time and memory that growing takes.
// The more GVFs there are, the smaller and rarer each growth, so that it stays a share of their steps.
type Growth struct {
	Sensors []int // read by the grown features
	Actions int   // of them, read by the grown features
	GVFs    int   // that use them; zero if none are grown

	Frames  int     // of experience, at most, that returns are worked out over
	Samples int     // of those frames, at most, that trees and least squares are fitted to
	Trees   int     // in each of the two forests
	Leaves  int     // of a tree, at most
	Dense   int     // inputs of least squares, at most
	Probes  int     // samples that reliance is measured on
	Rate    float64 // by what share experience grows between growths
}

// Limits on growth.
const (
	MostRate = 1 // by which experience grows between growths

	mostGrownSensors = 256
	mostGrownActions = 16
)

func (w Wiring) isAuto() bool { return w.Kind == auto.Kind || w.Kind == learner.AutoOffPolicy }

// HasAuto reports whether any GVF has the default learner.
func (p *Plan) HasAuto() bool { return slices.ContainsFunc(p.Wiring, Wiring.isAuto) }

// IsAuto reports whether a GVF has the default learner, on- or off-policy.
func (p *Plan) IsAuto(gvf int) bool { return p.Wiring[gvf].isAuto() }

// OffPolicy reports whether a GVF asks about another policy than the robot's own.
func (p *Plan) OffPolicy(gvf int) bool { return p.Wiring[gvf].target != p.policies.onPolicy }

// HasGaps reports whether a GVF's question is undefined on some frames.
func (p *Plan) HasGaps(gvf int32) bool {
	w := &p.Wiring[gvf]
	return p.GVFs[gvf].Unaided || p.program.about[w.Cumulant].Partial || p.program.about[w.Gamma].Partial
}

// Grows reports whether a GVF uses grown features. Experience holds no predictions, so it cannot
// give the returns of a question that reads one.
func (p *Plan) Grows(gvf int) bool {
	return len(p.Growth.Sensors) > 0 && p.IsAuto(gvf) && !p.readsPredictions(gvf)
}

func (p *Plan) readsPredictions(gvf int) bool {
	reads := p.Reads(gvf)
	return len(reads[0])+len(reads[1])+len(reads[2]) > 0
}

// planExperience sizes the store and the grown features, and adds them to the horde's size.
func (p *Plan) planExperience(encoder *features.Encoder) error {
	e := p.Spec.Experience
	if e.Bytes != 0 && (e.Bytes < spec.MinExperience || e.Bytes > spec.MaxExperience) {
		return fmt.Errorf("experience: the size must be from %s to %s", humanize.Bytes(spec.MinExperience), humanize.Bytes(spec.MaxExperience))
	}
	if e.Off {
		return nil
	}
	p.planGrowth(encoder)
	if e.Bytes == 0 {
		e.Bytes = spec.DefaultExperience
		if p.Spec.MaxBytes > 0 {
			e.Bytes = min(e.Bytes, (p.Spec.MaxBytes-p.Size.Bytes-p.growthBytes())/2)
		}
	}
	p.Experience = experience.NewShape(e.Bytes, len(p.Spec.Sensors))
	if p.Experience.Clips == 0 {
		p.Growth = Growth{}
	}
	p.Size.Experience = p.Experience.Clips * p.Experience.ClipFrames
	p.Size.Bytes += p.Experience.Bytes() + p.growthBytes()
	return nil
}

func (p *Plan) planGrowth(encoder *features.Encoder) {
	sensors, action := encoder.Automatic()
	g := &p.Growth
	g.Sensors = sensors[:min(len(sensors), mostGrownSensors)]
	if action {
		g.Actions = min(len(p.Spec.Actions), mostGrownActions)
	}
	offPolicy := 0
	for gvf := range p.Wiring {
		if p.Grows(gvf) {
			g.GVFs++
			if p.OffPolicy(gvf) {
				offPolicy++
			}
		}
	}
	if g.GVFs == 0 {
		*g = Growth{}
		return
	}
	within := func(n, least, most int) int { return min(max(n, least), most) }
	inputs := len(g.Sensors) + g.Actions
	g.Frames = within(min(1<<20/max(inputs, len(p.program.about)), 1<<26/g.GVFs, 1<<20/(offPolicy+1)), 1<<12, 1<<17)
	g.Samples = within(min(70_000/inputs, 1<<22/g.GVFs), 1<<10, 10_000)
	g.Trees = within(1<<13/g.GVFs, 4, 16)
	g.Leaves = within(1<<14/g.GVFs, 64, 1<<10)
	g.Dense = within(1<<15/g.GVFs, 16, 128)
	g.Probes = within(1<<16/g.GVFs, 32, 128)
	g.Rate = min(max(0.025*math.Sqrt(float64(g.GVFs)), 0.1), MostRate)
}

// growthBytes covers the tables in use, those being fitted, and the fit's own memory.
func (p *Plan) growthBytes() int64 {
	g := &p.Growth
	if g.GVFs == 0 {
		return 0
	}
	const fitting = 16 << 20
	return fitting + 4*(2*int64(p.GrowingLanes())*int64(2*g.Trees*g.Leaves+g.Dense)+int64(g.Frames)*int64(len(p.program.about)))
}

// GrowingLanes returns the lanes of all the panels that use grown features.
func (p *Plan) GrowingLanes() (lanes int) {
	for _, l := range p.Layouts {
		if p.PanelGrows(l) {
			lanes += l.Lanes
		}
	}
	return lanes
}

// PanelGrows reports whether any GVF of a panel uses grown features.
func (p *Plan) PanelGrows(l Layout) bool {
	return slices.ContainsFunc(l.GVFs, func(gvf int32) bool { return p.Grows(int(gvf)) })
}

// Slots returns the number of signals.
func (p *Plan) Slots() int { return len(p.program.about) }
