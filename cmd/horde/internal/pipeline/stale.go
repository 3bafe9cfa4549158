package pipeline

import (
	"slices"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/outage"
	"github.com/horde/horde/sensors"
)

// staleness follows the stale sensors from frame to frame.
type staleness struct {
	fields []int // as in sensors.Frame.Stale
	outage *outage.Outage
	graph  *outage.Graph // made when first needed
}

// Outage returns what cannot be trusted of the last step's readings and predictions.
func (p *Pipeline) Outage() *outage.Outage { return p.stale.outage }

// skipStale makes a gap of each step into or out of a frame with a stale reading that a GVF depends on.
// A recording keeps gaps, so its replay skips the same steps.
func (p *Pipeline) skipStale(frame *sensors.Frame) {
	before := p.stale.outage
	if !slices.Equal(frame.Stale, p.stale.fields) {
		p.changeOutage(frame.Stale)
	}
	after := p.stale.outage
	frame.Gap = frame.Gap || before != nil && before.AnyGVFs || after != nil && after.AnyGVFs
}

func (p *Pipeline) changeOutage(fields []int) {
	s := &p.stale
	s.fields = append(s.fields[:0], fields...)
	if len(fields) == 0 {
		p.log.Info("The stale sensors are back", zap.Strings("sensors", s.outage.Stale))
		s.outage = nil
		return
	}
	var derived []string
	var sensorOf, stale []int
	for i, sensor := range p.Config.Sensors {
		derived = append(derived, sensor.Expr)
		if sensor.Expr == "" {
			sensorOf = append(sensorOf, i)
		}
	}
	for _, field := range fields {
		stale = append(stale, sensorOf[field])
	}
	if s.graph == nil {
		s.graph = outage.NewGraph(&p.Config.Spec, derived, p.Config.Discovery != nil)
	}
	s.outage = s.graph.Outage(stale)
	p.log.Warn("Sensors are stale, so what depends on them is withdrawn; if that is normal for one, set its stale_after",
		zap.Strings("sensors", s.outage.Stale), zap.Bool("learning_paused", s.outage.AnyGVFs))
}
