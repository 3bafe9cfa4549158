package question

// A GVF is one general value function: a question about the future, and how to learn its answer.
// It predicts G_t = c_{t+1} + γ_{t+1} G_{t+1} while its policy is followed.
type GVF struct {
	Name   string  // unique in a horde
	Labels *Labels // may be nil

	Cumulant string  // expression for c
	Gamma    string  // expression for γ, usually a number; results are clamped to [0, 1]
	Until    string  // optional expression; γ is zero on a frame where it is not zero
	Policy   *Policy // nil asks about whatever the robot does

	// Unaided asks what would happen if nothing intervened. A return then ends, with the prediction there,
	// at a frame that is marked Intervened. Changing it keeps what has been learned.
	Unaided bool

	// Scale multiplies G before it is published: 1-γ for an average, the period for a time.
	// Zero means 1.
	Scale float64

	Learning Learning
}

// Labels say where a GVF came from, so that people can select it. They do not affect learning.
type Labels struct {
	Question string
	Sensor   string // the cumulant or event as it was written
	Horizon  string
	Policy   string
}

// A Policy chooses among the robot's actions. Its choice for the step from t to t+1 depends on frame t.
type Policy struct {
	// Weights holds one expression for each action. An action's probability is its share of their sum.
	Weights []string
}

// Learning says how a GVF's answer is learned. The zero value is Auto with its own settings.
type Learning struct {
	Algorithm Algorithm
	Alpha     *float64 // step size, before division by the bound on x·x; nil picks a default
	AlphaH    *float64 // the same for a gradient learner's second weights, where nil is Alpha (for Auto, at most 0.1); or Swift's meta step size
	Lambda    *float64 // trace decay; nil picks a default
}

// An Algorithm is a way to learn a GVF.
type Algorithm uint8

// The named algorithms are the textbook ones.
const (
	Auto       Algorithm = iota // whatever predicts best
	TD                          // TD(λ) with accumulating traces
	TrueOnline                  // true online TD(λ)
	GTD                         // GTD(λ), also called TDC(λ)
	TDRC                        // TD(λ) with regularised corrections
	Emphatic                    // emphatic TD(λ)
	Swift                       // SwiftTD
	GreedyGQ                    // Greedy-GQ(λ): the most that any policy could get, and by which action
)

// AlgorithmNames lists the algorithms' names in the order of their values.
var AlgorithmNames = []string{"auto", "td", "true-online", "gtd", "tdrc", "emphatic", "swift", "greedy-gq"}

func (a Algorithm) String() string { return AlgorithmNames[a] }
