package horde

import (
	"time"

	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/horde/spec"
)

// Spec and its parts are what a horde is built from. Package [spec] documents the fields.
type (
	Spec         = spec.Spec         // the robot, its features and its GVFs
	Behavior     = spec.Behavior     // how the robot chooses its actions
	Verification = spec.Verification // how predictions are checked
	Discovery    = spec.Discovery    // questions that a horde asks of its own
	Experience   = spec.Experience   // the store of past frames
	Warning      = spec.Warning      // an alarm that comes before an event
	Size         = spec.Size         // how large a horde is

	GVFError      = spec.GVFError      // a mistake in one GVF
	WarningError  = spec.WarningError  // a mistake in one warning
	BehaviorError = spec.BehaviorError // a mistake in Spec.Behavior
	TooLargeError = spec.TooLargeError // a horde that needs more than Spec.MaxBytes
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

// Question and its parts are the question language. Package [question] documents the fields.
type (
	Question      = question.Question // a short form for one or more GVFs
	Target        = question.Target   // a policy as a question gives it
	Report        = question.Report   // the form in which a prediction is published
	QuestionError = question.Error    // a mistake in one question

	GVF       = question.GVF       // one general value function
	Labels    = question.Labels    // where a GVF came from
	Policy    = question.Policy    // a weight for each action
	Learning  = question.Learning  // how a GVF's answer is learned
	Algorithm = question.Algorithm // a way to learn a GVF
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
