package acquire

import (
	"fmt"

	"github.com/horde/horde/grid"
	"github.com/horde/horde/grid/paper"
	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

// Features say what the horde predicts from.
type Features uint8

// The kinds of features, in the order of FeatureNames.
const (
	Pose      Features = iota // a feature for each state, from the odometry
	History                   // a feature for each sequence of the last few actions and touch bits
	Recurrent                 // that, and the horde's own predictions of the frame before
)

// FeatureNames lists the kinds of features by name.
var FeatureNames = []string{"pose", "history", "recurrent"}

// Standard returns settings that suit the features. Without the pose, they ask less and learn for longer.
func Standard(f Features) Experiment {
	e := Experiment{Features: f, Sees: paper.TouchOnly, Depth: 3, Length: 6, Steps: 2_000_000, Reports: 10}
	switch f {
	case Pose:
		// The world is deterministic, so one sample is the whole truth.
		e.Sees, e.Depth, e.Alpha, e.Steps, e.Reports = paper.SeesGoal, 7, 1, 700_000, 14
	case History:
		e.Alpha = 0.5
	case Recurrent:
		e.Alpha, e.Length = 0.2, 4
	}
	return e
}

const (
	stateSensor = "odom_state"

	// Predictions are fed back for the tests up to this depth, rounded to this many levels.
	recurrentDepth  = 3
	recurrentLevels = 5
)

// Validate explains what keeps the experiment from running, without allocating its tables.
func (e *Experiment) Validate() error {
	spec, err := e.spec()
	if err == nil {
		_, err = horde.Measure(spec)
	}
	return err
}

// spec describes the horde. Its sensors hold nothing that the features may not use.
func (e *Experiment) spec() (horde.Spec, error) {
	switch {
	case e.Steps < 1:
		return horde.Spec{}, fmt.Errorf("steps is %d; it must be at least 1", e.Steps)
	case !(e.Alpha > 0 && e.Alpha <= 1):
		return horde.Spec{}, fmt.Errorf("the step size is %v; it must be above 0 and at most 1", e.Alpha)
	case e.Length < 1 || e.Length > paper.MaxHistory:
		return horde.Spec{}, fmt.Errorf("length is %d; use 1 to %d", e.Length, paper.MaxHistory)
	}
	if err := paper.CheckSize(e.World, e.Depth); err != nil {
		return horde.Spec{}, err
	}

	// The behaviour is left unknown. A GVF then learns with weight 1, not 3, from the steps that take its action.
	spec := horde.Spec{Actions: grid.ActionNames, Verification: horde.Verification{Off: true}, Experience: horde.Experience{Off: true}, Threads: e.Threads, MaxBytes: e.MaxBytes}
	tests := horde.Question{
		Name: "test", Outcome: []string{"touch"}, Depth: e.Depth,
		Learning: horde.Learning{Algorithm: horde.TD, Alpha: &e.Alpha, Lambda: new(0.0)},
	}
	if e.Sees == paper.SeesGoal {
		tests.Outcome = append(tests.Outcome, "goal")
	}
	for _, name := range tests.Outcome {
		spec.Sensors = append(spec.Sensors, signal.Sensor{Name: name, Max: 1})
	}
	var err error
	if spec.GVFs, err = horde.Expand([]horde.Question{tests}, period, spec.Sensors, spec.Actions); err != nil {
		return horde.Spec{}, err
	}

	if e.Features == Pose {
		spec.Sensors = append(spec.Sensors, signal.Sensor{Name: stateSensor, Max: float64(e.World.States() - 1)})
		spec.Features = []features.Spec{{OneHot: &features.OneHot{Input: stateSensor, Size: e.World.States()}}}
		return spec, nil
	}
	spec.Features = []features.Spec{{History: &features.History{Input: "touch", Actions: true, Length: e.Length, Joint: true, Hash: 1 << 18}}}
	if e.Features == Recurrent {
		for _, gvf := range spec.GVFs[:paper.Tests(min(e.Depth, recurrentDepth))] {
			// What a prediction implies for the next frame depends on the action, and on what is then felt.
			level := fmt.Sprintf("%d * min(1, max(0, %s))", recurrentLevels-1, signal.Prediction(gvf.Name))
			spec.Features = append(spec.Features, features.Spec{OneHot: &features.OneHot{
				Inputs: []string{"action", "touch", level}, Sizes: []int{grid.Actions, 2, recurrentLevels},
			}})
		}
	}
	return spec, nil
}
