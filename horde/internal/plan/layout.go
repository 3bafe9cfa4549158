package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
)

// A Layout is the GVFs of one panel, by lane.
type Layout struct {
	learner.Layout
	GVFs      []int32
	flushCost float64
}

// A smaller class would mostly pad a panel, so it joins others and keeps a trace for each GVF.
const minSharedClass = 12

// layOut puts the GVFs into panels. It looks at neither the machine nor the number of threads.
//
// A wide panel streams better and spreads its fixed costs, but one step pays for a panel's whole
// flush. So panels are as wide as they can be while a flush costs less than a mean step.
func (p *Plan) layOut() []Layout {
	const (
		minWidth, maxWidth = 48, 512
		cheapFlush         = 1 << 18 // weights; a few tens of microseconds
		flushShare         = 1.4     // of the flushing that a mean step does
	)
	groups := p.groups()
	var perStep float64
	for i := range groups {
		p.estimate(&groups[i])
		perStep += groups[i].flushCost * float64(len(groups[i].GVFs)) / float64(groups[i].Depth)
	}
	var layouts []Layout
	for _, group := range groups {
		width := min(max(flushShare*perStep, cheapFlush)/group.flushCost, maxWidth)
		layouts = p.split(layouts, group, kernel.Pad(max(int(width), minWidth/len(p.Wiring[group.GVFs[0]].Kind.Heads), 1)))
	}
	stagger(layouts)
	return layouts
}

// groups returns the GVFs that may sit together.
func (p *Plan) groups() []Layout {
	type pool struct {
		kind               *learner.Kind
		offPolicy, unaided bool
	}
	all := make([]int32, len(p.Wiring))
	for i := range all {
		all[i] = int32(i)
	}
	var groups []Layout
	var leftOver []int32
	for _, gvfs := range groupBy(all, func(gvf int32) Class { return p.Wiring[gvf].Class }) {
		if len(gvfs) < minSharedClass {
			leftOver = append(leftOver, gvfs...)
		} else {
			groups = append(groups, Layout{GVFs: gvfs})
		}
	}
	for _, gvfs := range groupBy(leftOver, func(gvf int32) pool {
		return pool{p.Wiring[gvf].Kind, p.Wiring[gvf].target.weights != nil, p.GVFs[gvf].Unaided}
	}) {
		groups = append(groups, Layout{GVFs: gvfs})
	}
	return groups
}

// estimate picks a group's journal depth, and guesses how many weights a flush touches for each GVF.
// A deep journal is slower to read, but touches the rows of lingering traces less often.
func (p *Plan) estimate(group *Layout) {
	const (
		changing      = 0.25   // the share of active features that a step is taken to change
		cachedGVFs    = 50_000 // the journals of more do not stay in the cache
		flushOverhead = 60     // in rows
	)
	var life float64
	for _, gvf := range group.GVFs {
		life = max(life, p.traceLife(&p.Wiring[gvf]))
	}
	kind, active, features := p.Wiring[group.GVFs[0]].Kind, float64(p.Size.Active), float64(p.Size.Features)
	rows := func(steps float64) float64 { return -features * math.Expm1(-active*(1+changing*steps)/features) }
	if kind.TableBytes != nil { // it has no journal
		group.Depth, group.flushCost = journal.Depth, 1
		return
	}
	entry := 0.4 // the cost of reading one, against touching a row
	if len(p.Wiring) > cachedGVFs {
		entry = 2
	}
	if kind.Direct {
		entry *= 2
	}
	if kind.OwnTraces || !p.oneClass(group.GVFs) {
		entry = max(entry, 1.5)
	}
	cost := func(depth int) float64 {
		return entry*float64(depth)/2 + (rows(life)+2*active+flushOverhead)/float64(depth)*2
	}
	group.Depth = slices.MinFunc([]int{journal.Depth / 4, journal.Depth / 2, journal.Depth}, func(a, b int) int { return cmp.Compare(cost(a), cost(b)) })
	group.flushCost = (rows(life) + min(active*(2+changing*float64(group.Depth)), 2*features)) * float64(len(kind.Heads))
}

// traceLife guesses for how many steps a trace stays large enough to matter.
func (p *Plan) traceLife(w *Wiring) float64 {
	decay := float64(w.Lambda)
	if p.program.about[w.Gamma].Constant {
		decay *= float64(p.program.about[w.Gamma].Value)
	}
	if w.target.weights != nil {
		return min(10*decay, 4) // the action seldom matches for long
	}
	return math.Log(1e-6) / math.Log(min(decay, 0.99))
}

func (p *Plan) oneClass(gvfs []int32) bool {
	return !slices.ContainsFunc(gvfs, func(gvf int32) bool { return p.Wiring[gvf].Class != p.Wiring[gvfs[0]].Class })
}

// split appends panels of about equal width that hold the group.
func (p *Plan) split(layouts []Layout, group Layout, width int) []Layout {
	for gvfs, panels := group.GVFs, (len(group.GVFs)+width-1)/width; len(gvfs) > 0; panels-- {
		l := group
		l.Lanes = kernel.Pad((len(gvfs) + panels - 1) / panels)
		l.GVFs, l.flushCost = gvfs[:min(l.Lanes, len(gvfs))], group.flushCost*float64(l.Lanes)
		l.Shared = p.oneClass(l.GVFs)
		layouts, gvfs = append(layouts, l), gvfs[len(l.GVFs):]
	}
	return layouts
}

// stagger gives each panel the phase in which its flushes meet the least other work.
func stagger(layouts []Layout) {
	var load [journal.Depth]float64
	for depth := 1; depth <= journal.Depth; depth *= 2 { // the most frequent have the least choice
		for i := range layouts {
			l, least := &layouts[i], math.Inf(1)
			if l.Depth != depth {
				continue
			}
			for phase := range depth {
				if load[phase] < least {
					l.Phase, least = phase, load[phase]
				}
			}
			for step := l.Phase; step < journal.Depth; step += depth {
				load[step] += l.flushCost
			}
		}
	}
}

// groupBy groups GVFs by a key, in the order of first appearance.
func groupBy[K comparable](gvfs []int32, key func(gvf int32) K) [][]int32 {
	var groups [][]int32
	numbers := map[K]int{}
	for _, gvf := range gvfs {
		number, ok := numbers[key(gvf)]
		if !ok {
			number, groups = len(groups), append(groups, nil)
			numbers[key(gvf)] = number
		}
		groups[number] = append(groups[number], gvf)
	}
	return groups
}
