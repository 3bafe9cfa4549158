package pipeline

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/outage"
	"github.com/horde/horde/sensors"
)

// staleness follows the stale sensors from frame to frame.
type staleness struct {
	fields []int // as in sensors.Frame.Stale
	outage *outage.Outage

	graph      *outage.Graph // made when first needed
	generation uint64        // of the GVFs in it

	named  map[string]time.Time // when the log last said that each was stale
	logged bool                 // and has yet to say that they are back
}

// Outage returns what cannot be trusted of the last step's readings and predictions.
func (p *Pipeline) Outage() *outage.Outage { return p.stale.outage }

// skipStale makes a gap of each step into or out of a frame whose outage pauses learning.
// A recording keeps gaps, so its replay skips the same steps.
func (p *Pipeline) skipStale(frame *sensors.Frame) {
	s := &p.stale
	before := s.outage
	if !slices.Equal(frame.Stale, s.fields) {
		s.fields = append(s.fields[:0], frame.Stale...)
		s.outage = p.findOutage()
		p.logOutage(frame.Arrived)
	}
	frame.Gap = frame.Gap || before != nil && before.Pauses || s.outage != nil && s.outage.Pauses
}

// followDiscovery keeps the outage true of the questions that a step has replaced.
func (p *Pipeline) followDiscovery() {
	if s := &p.stale; s.graph != nil && s.generation != p.Horde.Generation() {
		s.graph = nil
		s.outage = p.findOutage()
	}
}

func (p *Pipeline) findOutage() *outage.Outage {
	s, cfg := &p.stale, p.Config
	if len(s.fields) == 0 {
		return nil
	}
	robot := outage.Robot{Spec: &cfg.Spec, Discovered: p.Horde.GVFs()[len(cfg.Spec.GVFs):]}
	var sensorOf, stale []int
	for i, sensor := range cfg.Sensors {
		robot.Derived = append(robot.Derived, sensor.Expr)
		if sensor.Expr == "" {
			sensorOf = append(sensorOf, i)
		}
	}
	for _, field := range s.fields {
		stale = append(stale, sensorOf[field])
	}
	if s.graph == nil {
		robot.ControlSensors, robot.ControlGVFs = cfg.ControlPlan().Reads()
		s.graph, s.generation = outage.NewGraph(robot), p.Horde.Generation()
	}
	return s.graph.Outage(stale)
}

// logOutage names a sensor at most once a minute, since one may come and go all day.
func (p *Pipeline) logOutage(now time.Time) {
	s := &p.stale
	if s.outage == nil {
		if s.logged {
			p.log.Info("The stale sensors are back")
		}
		s.logged = false
		return
	}
	if !slices.ContainsFunc(s.outage.Stale, func(name string) bool { return now.Sub(s.named[name]) > time.Minute }) {
		return
	}
	for _, name := range s.outage.Stale {
		s.named[name] = now
	}
	s.logged = true
	p.log.Warn("Sensors are stale, so what depends on them is withdrawn; if that is normal for one, set its stale_after",
		zap.Strings("sensors", s.outage.Stale), zap.Bool("learning_paused", s.outage.Pauses))
}
