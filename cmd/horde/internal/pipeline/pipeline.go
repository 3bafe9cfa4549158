// Package pipeline takes a frame to its predictions. Live runs, replays and checks all use it, so they
// cannot disagree.
package pipeline

import (
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/sensors"
)

// A Pipeline is a config's horde with its derived sensors. It belongs to one goroutine.
type Pipeline struct {
	Config *config.Config
	Horde  *horde.Horde

	deriver     *config.Deriver
	log         *zap.Logger
	inputs      signal.Inputs
	stale       staleness
	refused     atomic.Uint64
	quarantined int   // how many have been logged
	withheld    []int // those of them that last
}

// New returns a pipeline that has learned nothing.
func New(cfg *config.Config, log *zap.Logger) (*Pipeline, error) {
	h, err := horde.New(cfg.Spec)
	if err != nil {
		return nil, cfg.Locate(err)
	}
	return &Pipeline{Config: cfg, Horde: h, deriver: cfg.NewDeriver(), log: log, stale: staleness{named: map[string]time.Time{}}}, nil
}

// Step learns from a frame, and returns its readings and predictions, which are valid until the next
// step. It returns nil for a frame that cannot be used, and the next one then follows a gap.
// It sets Gap on a frame that must not be learned from.
func (p *Pipeline) Step(frame *sensors.Frame) *signal.Inputs {
	p.skipStale(frame)
	readings := p.deriver.Readings(frame.Readings, frame.Action)
	if err := p.Horde.Step(horde.Frame{Readings: readings, Action: frame.Action, Gap: frame.Gap, Intervened: frame.Intervened}); err != nil {
		if n := p.refused.Add(1); n&(n-1) == 0 { // ever more seldom
			p.log.Warn("Rejected a frame; a derived sensor must always give a finite number", zap.Error(err), zap.Uint64("so_far", n))
		}
		return nil
	}
	if all := p.Horde.Quarantined(); len(all) > p.quarantined {
		p.logQuarantines(all[p.quarantined:])
		for i := p.quarantined; i < len(all); i++ {
			p.withheld = append(p.withheld, i)
		}
		p.quarantined = len(all)
	}
	p.logReleases()
	p.followDiscovery()
	p.inputs = signal.Inputs{Readings: readings, Action: frame.Action, Predictions: p.Horde.Predictions(), Warnings: p.Horde.Warnings()}
	return &p.inputs
}

// logQuarantines names every GVF. Those that fail together for one cause share lines, as there may be
// thousands.
func (p *Pipeline) logQuarantines(failed []horde.Quarantine) {
	const namesPerLine = 100
	gvfs := p.Horde.GVFs()
	for len(failed) > 0 {
		first := failed[0]
		var names []string
		for ; len(failed) > 0 && failed[0].Cause == first.Cause && len(names) < namesPerLine; failed = failed[1:] {
			names = append(names, gvfs[failed[0].GVF].Name)
		}
		p.log.Error("Quarantined", zap.Strings("gvfs", names), zap.String("cause", first.Cause), zap.Uint64("steps", first.Step))
	}
}

func (p *Pipeline) logReleases() {
	all, before := p.Horde.Quarantined(), len(p.withheld)
	p.withheld = slices.DeleteFunc(p.withheld, func(i int) bool { return all[i].Released != 0 })
	if released := before - len(p.withheld); released > 0 {
		p.log.Info("Relearned quarantined GVFs from experience", zap.Int("gvfs", released), zap.Int("still_quarantined", len(p.withheld)))
	}
}

// Refused counts the frames that Step could not use. It may be called from any goroutine.
func (p *Pipeline) Refused() uint64 { return p.refused.Load() }
