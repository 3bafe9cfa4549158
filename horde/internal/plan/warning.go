package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/horde/horde/horde/internal/warning"
	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
)

const (
	bounceTime          = 200 * time.Millisecond
	mostBaselineSensors = 64
)

// A Warning is one of the spec's, compiled.
type Warning struct {
	GVF int // that gives its score
	Of  *signal.Expr
	warning.Config
}

func (p *Plan) planWarnings() error {
	steps := func(d time.Duration) int { return max(int((d+p.Spec.Period/2)/p.Spec.Period), 1) }
	for _, asked := range p.Spec.Warnings {
		asked = asked.WithDefaults()
		of, err := p.program.scope.Compile(asked.Of)
		if err != nil {
			return err
		}
		name := asked.GVF()
		w := Warning{
			GVF: slices.IndexFunc(p.GVFs, func(gvf question.GVF) bool { return gvf.Name == name }), Of: of,
			Config: warning.Config{
				Within: steps(asked.Within), Lead: steps(asked.Lead), Bounce: steps(min(bounceTime, asked.Within/2)), Catch: asked.Catch,
			},
		}
		for i, sensor := range p.Spec.Sensors[:min(len(p.Spec.Sensors), mostBaselineSensors)] {
			w.Sensors = append(w.Sensors, warning.Sensor{Index: i, Name: sensor.Name, Key: fmt.Sprintf("%q %q", sensor.Name, p.definitions[i])})
		}
		p.Warnings = append(p.Warnings, w)
		p.Size.Bytes += warning.Bytes(w.Config)
	}
	return nil
}

// WarningKeys identifies each warning by what its evidence means, whatever its name and catch.
// Checkpoints store keys, so they must not change between releases.
func (p *Plan) WarningKeys() []string {
	keys, meanings := make([]string, len(p.Warnings)), p.Meanings()
	for i, w := range p.Warnings {
		keys[i] = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %d %d %d %x", w.Of, w.Within, w.Lead, w.Bounce, meanings(w.GVF))))
	}
	return keys
}
