// Package horde learns many general value functions (GVFs) at once from one stream of frames.
//
// Describe the robot and the GVFs in a [Spec], by hand or with [Expand]. Then call [Horde.Step] with each
// frame and read [Horde.Predictions]. A step does not allocate, and its results do not depend on the
// number of threads. The package does no I/O and reads no clock.
//
// [Spec] and [Question] are aliases. Packages [spec] and [question] document their fields.
//
// # Timing
//
// Frame t gives the features x_t. The step from t to t+1 takes its cumulant c, its continuation γ and
// its action from frame t+1, and the policies' probabilities from frame t. The prediction published
// for frame t is w·x_t before learning from the step into t.
//
// A cumulant, continuation or policy that reads a prediction gets the one published for the same
// frame. A feature gets the one published for the frame before.
//
// # Goroutines
//
// One goroutine calls a Horde's methods. [Checks] and [Memory] are made there and may be read elsewhere.
package horde

//go:generate go run ./internal/vectorize
