package horde

import (
	"time"

	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/horde/spec"
)

// Packages spec and question document the fields of these.

type (
	// Spec is the robot, its features and its GVFs.
	Spec = spec.Spec
	// Behavior is how the robot chooses its actions.
	Behavior = spec.Behavior
	// Verification is how predictions are checked.
	Verification = spec.Verification
	// Discovery is the questions that a horde asks of its own.
	Discovery = spec.Discovery
	// Experience is the store of past frames.
	Experience = spec.Experience
	// Warning is an alarm that comes before an event.
	Warning = spec.Warning
	// Size is how large a horde is.
	Size = spec.Size

	// GVFError is a mistake in one GVF.
	GVFError = spec.GVFError
	// WarningError is a mistake in one warning.
	WarningError = spec.WarningError
	// BehaviorError is a mistake in Spec.Behavior.
	BehaviorError = spec.BehaviorError
	// TooLargeError is a horde that needs more than Spec.MaxBytes.
	TooLargeError = spec.TooLargeError
)

// Limits and defaults of Discovery.
const (
	MaxDiscovered         = spec.MaxDiscovered
	MinReviewInterval     = spec.MinReviewInterval
	DefaultReviewInterval = spec.DefaultReviewInterval
)

// Limits and default of Experience.Bytes.
const (
	MinExperience     = spec.MinExperience
	DefaultExperience = spec.DefaultExperience
	MaxExperience     = spec.MaxExperience
)

// Limits and defaults of warnings.
const (
	MaxWarnings          = spec.MaxWarnings
	MaxWarningSteps      = spec.MaxWarningSteps
	MaxWarningNameLength = spec.MaxWarningNameLength
	DefaultCatch         = spec.DefaultCatch
)

type (
	// Question is a short form for one or more GVFs.
	Question = question.Question
	// Target is a policy as a question gives it.
	Target = question.Target
	// Report is the form in which a prediction is published.
	Report = question.Report
	// QuestionError is a mistake in one question.
	QuestionError = question.Error

	// GVF is one general value function.
	GVF = question.GVF
	// Labels says where a GVF came from.
	Labels = question.Labels
	// Policy is a weight for each action.
	Policy = question.Policy
	// Learning is how a GVF's answer is learned.
	Learning = question.Learning
	// Algorithm is a way to learn a GVF.
	Algorithm = question.Algorithm
)

// Limits on questions.
const (
	MaxGVFs         = question.MaxGVFs
	MaxNameLength   = question.MaxNameLength
	MaxDepth        = question.MaxDepth
	MaxHorizonSteps = question.MaxHorizonSteps
)

// The values of [Report].
const (
	ReportSum     = question.ReportSum
	ReportAverage = question.ReportAverage
)

// The values of [Algorithm].
const (
	Auto       = question.Auto
	TD         = question.TD
	TrueOnline = question.TrueOnline
	GTD        = question.GTD
	TDRC       = question.TDRC
	Emphatic   = question.Emphatic
	Swift      = question.Swift
	GreedyGQ   = question.GreedyGQ
)

// The names of reports and algorithms, in the order of their values.
var (
	ReportNames    = question.ReportNames
	AlgorithmNames = question.AlgorithmNames
)

// Expand returns the GVFs that the questions stand for, in order. period is the time of one step;
// it may be zero if no question speaks of time. Errors are of type [*QuestionError].
func Expand(questions []Question, period time.Duration, sensors []signal.Sensor, actions []string) ([]GVF, error) {
	return question.Expand(questions, period, sensors, actions)
}

// CountGVFs checks the questions and returns how many GVFs [Expand] would make, without making them.
func CountGVFs(questions []Question, period time.Duration, sensors []signal.Sensor, actions []string) (int, error) {
	return question.CountGVFs(questions, period, sensors, actions)
}
