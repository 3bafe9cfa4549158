package grown

import (
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
)

// A denseInput is a view as least squares gets it.
type denseInput struct {
	view        int
	mean, scale float32
	least, most float32 // a line is not followed beyond what it was fitted to
}

func (d *denseInput) value(views []float32) float32 {
	x := (views[d.view] - d.mean) * d.scale
	return kernel.If(x < d.least, d.least, kernel.If(x > d.most, d.most, kernel.If(x == x, x, 0)))
}

func (s *samples) denseInputs() (inputs []denseInput) {
	const furthest = 5 // standard deviations
	for view, d := range s.spread {
		if d.usable && view%viewCount >= reading {
			least, most := max((d.least-d.mean)/d.deviation, -furthest), min((d.most-d.mean)/d.deviation, furthest)
			inputs = append(inputs, denseInput{view, d.mean, 1 / d.deviation, least, most})
		}
	}
	return inputs
}

// A treeInput is what a tree may split on: one view, or the least or the greatest of several.
type treeInput struct {
	view int
	more []int
	sign float32 // -1 for the greatest
}

func (t *treeInput) value(views []float32) float32 {
	x := t.sign * views[t.view]
	for _, view := range t.more {
		x = kernel.If(t.sign*views[view] < x, t.sign*views[view], x)
	}
	return x
}

// treeInputs returns the inputs, and a row of them for each sample.
func (s *samples) treeInputs() (inputs []treeInput, rows *matrix) {
	for view, d := range s.spread {
		if d.usable && view%viewCount <= reading {
			inputs = append(inputs, treeInput{view: view, sign: 1})
		}
	}
	for _, channels := range s.alike() {
		for _, level := range [...]int{median, average4} {
			var views []int
			for _, channel := range channels {
				views = append(views, channel*viewCount+level)
			}
			inputs = append(inputs, treeInput{views[0], views[1:], 1}, treeInput{views[0], views[1:], -1})
		}
	}
	rows = newMatrix(len(s.at), kernel.Pad(max(len(inputs), 1)))
	for sample := range s.at {
		row, views := rows.row(sample), s.views(sample)
		for i := range inputs {
			row[i] = inputs[i].value(views)
		}
	}
	return inputs, rows
}

// alike groups the channels that have nearly the same extremes, as sensors of one make do. With the nearest of
// a robot's ranges as an input, what is learned from a bump on one side serves on the others.
func (s *samples) alike() (groups [][]int) {
	const tolerance = 1.0 / 8 // of their span
	for channel := range len(s.spread) / viewCount {
		d := s.spread[channel*viewCount+median]
		if !d.usable {
			continue
		}
		i := slices.IndexFunc(groups, func(group []int) bool {
			first := s.spread[group[0]*viewCount+median]
			return kernel.Abs(d.most-first.most)+kernel.Abs(d.least-first.least) < tolerance*(max(d.most, first.most)-min(d.least, first.least))
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], channel)
	}
	return slices.DeleteFunc(groups, func(group []int) bool { return len(group) == 1 })
}
