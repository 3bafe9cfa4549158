package grown

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/forest"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/pace"
	"github.com/horde/horde/horde/internal/plan"
)

const (
	mostGuides      = 32 // GVFs whose returns a forest is grown on
	sweeps          = 8  // of fitted value iteration, off-policy
	leafSamples     = 6  // the fewest in a leaf, for each action that a policy might not take
	unusualInterest = 4  // that a frame gains with each standard deviation of its returns
)

// A fitter holds what one Fit works with.
type fitter struct {
	*tape
	*samples
	model      *Model
	past       experience.Sample
	random     *rand.Rand
	regression *regression
	members    [2]forest.Members
	leaves     []uint16 // of the direct forest, by frame and tree; found when first needed

	targets, rhos, product matrix
}

// Fit grows features from experience and fits the plan's GVFs to them. The model depends on nothing else.
func Fit(p *plan.Plan, past experience.Sample, job *pace.Job) *Model {
	past = shorten(p, past, job)
	f := &fitter{tape: record(p, past, job), model: &Model{plan: p}, past: past}
	f.random = rand.New(rand.NewPCG(past.Clips[len(past.Clips)-1].Start, uint64(past.Len())))
	events, levels := f.guides()
	f.samples = draw(f.tape, f.interest(events), p.Growth.Samples, f.random)
	f.look(past, NewViews(&p.Growth), f.random)
	f.model.probes = f.probes()
	f.growFeatures(events, levels)
	f.model.makeTables()
	for i, t := range f.model.panels {
		if t != nil {
			f.fitPanel(t, p.Layouts[i].GVFs)
		}
	}
	return f.model
}

// guides picks GVFs at random: some that end on an event, and some that do not. Either kind stands in for the other.
func (f *fitter) guides() (events, levels []int32) {
	for gvf := range int32(len(f.plan.GVFs)) {
		switch {
		case !f.plan.Grows(int(gvf)):
		case stretch(f.plan, gvf) == 0:
			events = append(events, gvf)
		default:
			levels = append(levels, gvf)
		}
	}
	// Where something intervenes, what the robot does is no guide to what it would have met.
	unaided := slices.DeleteFunc(slices.Clone(events), func(gvf int32) bool { return !f.plan.GVFs[gvf].Unaided })
	if len(unaided) > 0 && slices.Contains(f.intervened, true) {
		events = unaided
	}
	pick := func(gvfs, others []int32) []int32 {
		if len(gvfs) == 0 {
			gvfs = others
		}
		gvfs = slices.Clone(gvfs)
		f.random.Shuffle(len(gvfs), func(i, j int) { gvfs[i], gvfs[j] = gvfs[j], gvfs[i] })
		return gvfs[:min(len(gvfs), mostGuides)]
	}
	return pick(events, levels), pick(levels, events)
}

// nearness replaces each duration by a discounted chance, since it is the short ones that trees must tell apart.
func (f *fitter) nearness(gvfs []int32, r *returns, targets []float32) {
	const horizonsInUsual = 10
	for lane, gvf := range gvfs {
		if tick(f.plan, gvf) != 0 {
			targets[lane] = kernel.Exp(-horizonsInUsual * targets[lane] / r.usual[lane])
		}
	}
}

// interest is higher for a frame the more unusual its returns are, so that what leads to a rare event is sampled densely.
func (f *fitter) interest(gvfs []int32) []float32 {
	interest := slices.Repeat([]float32{1}, len(f.tape.weights))
	if len(interest) <= f.plan.Growth.Samples || stretch(f.plan, gvfs[0]) > 0 {
		return interest
	}
	r := f.returnsOf(gvfs, true)
	mean, squares := make([]float64, len(gvfs)), make([]float64, len(gvfs))
	r.walk(nil, func(frame int) {
		f.nearness(gvfs, r, r.target)
		for lane := range gvfs {
			share, y := float64(r.rho[lane]*f.tape.weights[frame]/f.total), float64(r.target[lane])
			mean[lane], squares[lane] = mean[lane]+share*y, squares[lane]+share*y*y
		}
	})
	r.walk(nil, func(frame int) {
		f.nearness(gvfs, r, r.target)
		var sum float64
		for lane := range gvfs {
			deviation, variance := float64(r.target[lane])-mean[lane], squares[lane]-mean[lane]*mean[lane]
			if variance > 1e-6*squares[lane] {
				sum += float64(r.rho[lane]) * deviation * deviation / variance
			}
		}
		interest[frame] += unusualInterest * float32(math.Sqrt(sum/float64(len(gvfs))))
	})
	return interest
}

// guideTargets also says which samples have no return that counts.
func (f *fitter) guideTargets(gvfs []int32) (targets *matrix, unknown []bool, r *returns) {
	r = f.returnsOf(gvfs, true)
	targets, rhos := newMatrix(len(f.at), r.lanes), newMatrix(len(f.at), r.lanes)
	r.at(f.at, nil, targets.values, rhos.values)
	for sample := range f.at {
		f.nearness(gvfs, r, targets.row(sample))
		clear(targets.row(sample)[len(gvfs):])
		unknown = append(unknown, slices.Max(rhos.row(sample)[:len(gvfs)]) == 0)
	}
	return targets, unknown, r
}

func (f *fitter) growFeatures(events, levels []int32) {
	weights, growth := f.samples.weights, &f.plan.Growth
	inputs, rows := f.treeInputs()
	f.model.splittable = inputs
	grow := func(which int, targets *matrix, unknown []bool, gvfs []int32) {
		data := &forest.Data{
			Inputs: rows.values, Width: rows.lanes, Weights: weights, Targets: targets.standardised(weights).columns(len(gvfs)), Unknown: unknown,
			LeafSamples: leafSamples * max(min(growth.Actions, 4), 1), Leaves: growth.Leaves, Thresholds: 1,
		}
		if stretch(f.plan, gvfs[0]) == 0 { // events are few, and where one becomes likely is a sharp edge
			data.Halved, data.Thresholds = true, 2
		}
		f.model.forests[which], f.members[which] = forest.Grow(data, growth.Trees, f.random, f.tape.job)
	}
	misses, unknown, r := f.guideTargets(levels)
	f.regression = newRegression(f.samples, growth.Dense, misses)
	f.model.dense, f.all = f.regression.inputs, matrix{} // the largest thing in a fit, and now used up
	misses.centre(weights)
	f.regression.fit(misses, r.horizon)
	grow(residual, misses, unknown, levels)

	targets, unknown, _ := f.guideTargets(events)
	grow(direct, targets, unknown, events)
}

// fitPanel fits one panel's tables. Off-policy, a return ends where the policy was left, with the direct
// estimate there. Repeating that is fitted value iteration (Ernst, Geurts and Wehenkel, 2005), which cannot
// diverge, as a leaf only averages (Gordon, 1995).
func (f *fitter) fitPanel(t *tables, gvfs []int32) {
	r := f.returnsOf(gvfs, false)
	offPolicy := f.plan.OffPolicy(int(gvfs[0]))
	f.targets.resize(len(f.at), r.lanes)
	f.rhos.values = nil
	if offPolicy || f.missing || slices.ContainsFunc(gvfs, f.plan.HasGaps) {
		f.rhos.resize(len(f.at), r.lanes)
	}
	var guess func(frame int) []float32
	for sweep := 0; sweep == 0 || offPolicy && sweep < sweeps; sweep++ {
		r.at(f.at, guess, f.targets.values, f.rhos.values)
		copy(t.mean, f.targets.centre(f.samples.weights))
		f.leafMeans(t, direct)
		if offPolicy {
			guess = f.directEstimate(t)
		}
	}
	copy(t.linear, f.regression.fit(&f.targets, r.horizon))
	f.leafMeans(t, residual)
}

// leafMeans fills in a row for each leaf of a forest: the targets' mean over its samples, weighted by ρ if there is one.
func (f *fitter) leafMeans(t *tables, which int) {
	n, source := f.targets.lanes, &f.targets
	if f.rhos.values != nil {
		source = &f.product
		source.resize(len(f.at), n)
		copy(source.values, f.targets.values)
		kernel.Multiply(source.values, f.rhos.values)
	}
	means, total := &matrix{t.leaves[which], n}, make([]float32, n)
	clear(means.values)
	for leaf, members := range f.members[which] {
		kernel.Gather(means.row(leaf), means.row(leaf), source.values, members)
		clear(total)
		var weight float32
		if f.rhos.values != nil {
			kernel.Gather(total, total, f.rhos.values, members)
		} else {
			for _, member := range members {
				weight += member.Scale
			}
		}
		divide(n, means.row(leaf), total, weight)
		f.tape.job.Spend(30 + n + len(members)*(1+n/8))
	}
}

// directEstimate returns a function that gives the direct estimate for any frame.
func (f *fitter) directEstimate(t *tables) func(frame int) []float32 {
	features := f.model.NewFeatures()
	leaves := features.leaves[direct]
	if f.leaves == nil {
		views := NewViews(&f.plan.Growth)
		for _, visit := range f.past.Frames() {
			views.Observe(visit.Frame, visit.Broken)
			features.Encode(views.Values)
			for _, leaf := range leaves {
				f.leaves = append(f.leaves, uint16(leaf.Row))
			}
			f.tape.job.Spend(2*len(views.Values) + 100*len(leaves))
		}
	}
	mean, table, estimate := t.mean, t.leaves[direct], make([]float32, len(t.mean))
	return func(frame int) []float32 {
		for tree, leaf := range f.leaves[frame*len(leaves):][:len(leaves)] {
			leaves[tree].Row = uint32(leaf)
		}
		kernel.Gather(estimate, mean, table, leaves)
		f.tape.job.Spend(len(leaves) * (1 + len(mean)/8))
		return estimate
	}
}
