package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/horde/horde/horde/internal/discover"
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/horde/spec"
)

const (
	discoveredAlpha  = 1    // a question has half an interval to learn before it is judged
	discoveredAlphaH = 0.03 // ten times this diverges at long horizons
)

// discoveredKind is a copy, so that discovered GVFs get panels of their own.
var discoveredKind = new(*learner.AutoOffPolicy)

// Discovery is the room that a plan leaves for discovered questions.
type Discovery struct {
	FirstFeature int // those before it are the encoder's
	config       discover.Config
}

// NewPool returns the first discovered questions, which are the same each time. Discovery must be on.
func (p *Plan) NewPool() *discover.Pool { return discover.NewPool(p.Discovery.config) }

// IsDiscovered reports whether a GVF is a place for discovered questions.
func (p *Plan) IsDiscovered(gvf int) bool { return gvf >= len(p.Spec.GVFs) }

// planDiscovery adds a GVF and a block of features for each slot.
func (p *Plan) planDiscovery() error {
	d := p.Spec.Discovery
	interval := cmp.Or(d.Interval, spec.DefaultReviewInterval)
	switch {
	case d.Budget == 0:
		return nil
	case d.Budget < 0 || d.Budget > spec.MaxDiscovered:
		return fmt.Errorf("discovery: the budget must be from 0 to %d", spec.MaxDiscovered)
	case interval < spec.MinReviewInterval:
		return fmt.Errorf("discovery: the interval must be at least %d steps", spec.MinReviewInterval)
	case len(p.Spec.Sensors) == 0:
		return errors.New("discovery: there are no sensors to ask about")
	}
	p.Discovery = &Discovery{FirstFeature: p.Size.Features, config: discover.Config{
		Budget: d.Budget, Seed: d.Seed, Interval: uint64(interval),
		Rest:    2 * journal.Depth, // each panel clears a slot's weights at its own next flush
		Sensors: p.Spec.Sensors, Actions: len(p.Spec.Actions), FirstGVF: len(p.GVFs), ActionOf: p.actionOf,
	}}
	pool := p.NewPool()
	count, active, norm := pool.Size()
	p.Size.Features, p.Size.Active, p.Norm = p.Size.Features+count, p.Size.Active+active, p.Norm+norm
	p.Fingerprint += fmt.Sprintf("+%d discovered in %q and %q", d.Budget, p.Spec.Actions, pool.Flags())
	p.GVFs = slices.Concat(p.GVFs, make([]question.GVF, d.Budget))
	for i := range d.Budget {
		own := func(signal string) Slot {
			at, _ := p.program.reserve(fmt.Sprintf("%s of discovered %d", signal, i))
			return at
		}
		rho := own("ρ")
		policy := &target{policy: &policy{weights: []*signal.Expr{}, constant: true}, ratio: rho, bounded: rho, matchOnly: true}
		p.Wiring = append(p.Wiring, Wiring{own("c"), Class{
			Gamma: own("γ"), Rho: rho, TrueRho: rho, BoundedRho: true, target: policy,
			Kind: discoveredKind, Alpha: discoveredAlpha, AlphaH: discoveredAlphaH, Lambda: float32(discoveredKind.Lambda),
		}})
	}
	return nil
}

func (p *Plan) actionOf(gvf int) int {
	t := p.Wiring[gvf].target
	if t.constant {
		return slices.Index(t.chances, 1)
	}
	return -1
}
