package reflex

import (
	"math"
	"slices"

	"go.uber.org/zap"

	"github.com/horde/horde/horde/signal"
)

// training keeps reflexes from acting on predictions that have had little to learn from.
type training struct {
	trained   func(gvf int) bool
	log       *zap.Logger
	untrained []int // of the GVFs that reflexes read
	supposed  signal.Inputs
}

func newTraining(p *Plan, trained func(gvf int) bool, log *zap.Logger) training {
	t := training{trained: trained, log: log, untrained: slices.DeleteFunc(p.Heeds(), trained)}
	if len(t.untrained) > 0 {
		t.supposed.Predictions = make([]float32, slices.Max(p.Heeds())+1)
		log.Info("Reflexes will not act on their predictions until those are trained, which takes about ten events")
	}
	return t
}

func (t *training) update() {
	if len(t.untrained) == 0 {
		return
	}
	t.untrained = slices.DeleteFunc(t.untrained, t.trained)
	if len(t.untrained) == 0 {
		t.log.Info("The reflexes' predictions are trained")
	}
}

// holds reports whether a rule's condition does, whatever its untrained predictions might be.
// So "bump or prediction(…) > 0.5" fires on a bump from the start.
func (t *training) holds(r *rule, in *signal.Inputs) bool {
	isTrue := func(value float64) bool { return value != 0 && !math.IsNaN(value) }
	if !isTrue(r.when.Eval(in)) {
		return false
	}
	if len(t.untrained) == 0 {
		return true
	}
	predictions := t.supposed.Predictions
	t.supposed = *in
	t.supposed.Predictions = predictions
	for _, supposed := range [...]float32{-math.MaxFloat32, 0, math.MaxFloat32} {
		for _, gvf := range r.gvfs {
			predictions[gvf] = in.Predictions[gvf]
			if slices.Contains(t.untrained, gvf) {
				predictions[gvf] = supposed
			}
		}
		if !isTrue(r.when.Eval(&t.supposed)) {
			return false
		}
	}
	return true
}
