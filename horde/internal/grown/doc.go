// Package grown finds features in a horde's experience, and fits every default GVF's returns to them.
//
// A [Model] makes three estimates of a return, less what it would be if the cumulant held its value:
//
//	linear    ridge regression on the readings' recent changes, with one matrix for all GVFs
//	direct    the mean over a forest's leaves; the forest is grown on the returns of the GVFs that end on an event
//	boosted   linear, plus the mean of what it misses over the leaves of a forest grown on those misses
//
// [Fit] makes a model from experience alone, so none is ever saved. A [Layer] adds the estimates to the
// prediction of a panel's learner. It weighs them by the returns that followed, which the model had not seen.
package grown

//go:generate go run ../vectorize
