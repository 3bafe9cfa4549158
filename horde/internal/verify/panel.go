package verify

import (
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
)

const (
	// DefaultWindow is the number of steps that errors are averaged over unless another is given.
	DefaultWindow = 50_000

	blockSteps = 32
	// Steps wait to be taken in so many at a time, as fetching the state costs more than the arithmetic.
	batchSteps = 8
)

// Ratios says what a panel's ρ means.
type Ratios uint8

// The meanings of ρ.
const (
	OnPolicy   Ratios = iota // always 1
	Importance               // the target's probability of the action over the behaviour's
	Matches                  // 1 if the action was the target's and 0 if not; the behaviour is unknown
)

// Config describes a panel.
type Config struct {
	Lanes  int  // a multiple of kernel.Lanes
	Shared bool // every lane has the same γ and ρ on each step
	Ratios Ratios
	Window int // 0 means DefaultWindow
	Phase  int // panels with different phases do their periodic work on different steps
}

// A Transition is the step into a frame, with a value for each lane.
type Transition struct {
	Cumulant   []float32
	Gamma, Rho []float32 // a Shared panel reads only the first of each
	Prediction []float32 // made for this frame, unscaled
	Gap        bool      // the frame does not follow from the last, so open returns will never be seen
	Still      bool      // the robot stands, so there is nothing to be surprised by
}

// A Panel verifies its lanes. A lane's numbers, NaN included, never reach another.
type Panel struct {
	config    Config
	untilFold int
	inBlock   int // steps since the last fold
	residuals int // since the last fold
	begun     bool
	eldest    int // in a Shared panel, the lane whose window ages the traces
	queued    int
	queue     [batchSteps - 1]Transition
	weights   weights
	running   running
	totals    totals
	history   history
	kept      []float32     // the storage of totals, then history
	arena     *kernel.Arena // keeps the vectors alive
}

// New returns a panel with no evidence.
func New(c Config, arena *kernel.Arena) *Panel {
	if c.Window <= 0 {
		c.Window = DefaultWindow
	}
	p := &Panel{config: c, arena: arena, untilFold: blockSteps - c.Phase%blockSteps}
	memory := arena.Vector(p.floats())
	memory = carve(memory, c.Lanes, p.running.vectors()...)
	p.kept = memory[:keptFloats*c.Lanes]
	memory = carve(memory, c.Lanes, slices.Concat(p.totals.vectors(), p.history.vectors())...)
	for i := range p.queue {
		memory = carve(memory, c.Lanes, &p.queue[i].Cumulant, &p.queue[i].Prediction)
	}
	for i := range p.queue {
		memory = carve(memory, p.weightLanes(), &p.queue[i].Gamma, &p.queue[i].Rho)
	}
	carve(memory, p.weightLanes(), p.weights.vectors()...)
	return p
}

// Bytes returns about how much memory a panel and one copy of its Evidence take.
func Bytes(c Config) int64 {
	p := Panel{config: c}
	const headers = 2048
	return headers + 4*int64(p.floats()+totalsFloats*c.Lanes)
}

func (p *Panel) floats() int {
	const queued = 2 * len(p.queue)
	return (runningFloats+keptFloats+queued)*p.config.Lanes + (weightsFloats+queued)*p.weightLanes()
}

func (p *Panel) weightLanes() int {
	if p.config.Shared {
		return 1
	}
	return p.config.Lanes
}

// carve cuts vectors of n floats from the front of memory and returns the rest.
func carve(memory []float32, n int, vectors ...*[]float32) []float32 {
	for _, v := range vectors {
		*v, memory = memory[:n:n], memory[n:]
	}
	return memory
}

// Step takes in the step into a frame.
func (p *Panel) Step(t *Transition, scratch *kernel.Scratch) {
	// Scratch is taken on every step, so that it is full-grown after the first.
	var k coefficients
	n := p.config.Lanes
	space := scratch.Vector(8 * n)
	if p.untilFold--; p.untilFold%batchSteps != 0 {
		q := &p.queue[p.queued]
		copy(q.Cumulant, t.Cumulant)
		copy(q.Prediction, t.Prediction)
		copy(q.Gamma, t.Gamma)
		copy(q.Rho, t.Rho)
		q.Gap = t.Gap
		p.queued++
		return
	}
	keeps := carve(space, n, &k.gamma, &k.rho, &k.squares, &k.mass, &k.stretch, &k.kink, &k.ended)
	for i := range p.queued {
		p.take(&p.queue[i], &k)
	}
	p.take(t, &k)
	p.inBlock, p.queued = p.inBlock+p.queued+1, 0
	if p.untilFold == 0 {
		p.fold(&k, keeps, t.Still)
		p.untilFold, p.inBlock, p.residuals = blockSteps, 0, 0
	}
}

func (p *Panel) take(t *Transition, k *coefficients) {
	if !p.begun {
		p.resume()
	}
	var counted float32 = 1
	if t.Gap || !p.begun {
		// A ρ of zero ends every trace, and the step leaves the baselines a reading to start from.
		counted, p.begun = 0, true
		p.guessMeans(t)
	}
	n := p.config.Lanes
	weigh(p.weightLanes(), &p.weights, k, t.Gamma, t.Rho, counted)
	if p.config.Shared {
		spread(n, k, k.gamma[0], k.rho[0], k.squares[0], k.mass[0], k.stretch[0], k.kink[0], k.ended[0])
	}
	compare(n, &p.running, k, t.Cumulant, t.Prediction)
}

// AddResidual takes in a gradient learner's δ·(z·h), whose mean is RUPEE².
func (p *Panel) AddResidual(residual []float32) {
	add(p.config.Lanes, p.running.residual, residual)
	p.residuals++
}

// guessMeans starts the average return from the first reading, so that the baseline is not
// handicapped by a sensor's offset.
func (p *Panel) guessMeans(t *Transition) {
	for i, seen := range p.history.everSeen {
		if gamma := t.Gamma[min(i, p.weightLanes()-1)]; seen == 0 && gamma < 1 {
			p.running.average[i] = t.Cumulant[i] / (1 - gamma)
		}
	}
}

// fold moves a block's sums into the totals and ages the window. It reuses the step's coefficients as scratch.
func (p *Panel) fold(k *coefficients, keeps []float32, still bool) {
	n, steps, w := p.config.Lanes, float32(p.inBlock), &p.weights
	block := w
	if p.config.Shared {
		block = &weights{
			squares: k.gamma, open: k.rho, horizon: k.squares, starts: k.mass, seen: k.stretch, seenSquared: k.kink, length: k.ended,
		}
		spreadWeights(n, block, w.squares[0], w.open[0], w.starts[0], w.seen[0], w.seenSquared[0], w.length[0])
	}
	tally(n, &p.totals, &p.history, block, keeps, steps, float32(p.residuals), float32(p.config.Window))
	if still {
		clear(p.history.quiet) // or the moments in which a rest is in doubt would add up to a jam
	} else {
		judge(n, &p.totals, &p.history, &p.running, block, keeps, steps)
	}
	settle(n, &p.totals, &p.history, &p.running, block, keeps)
	if p.config.Shared {
		// Lanes differ in age only if some were restored and some are new. The traces of the new ones
		// then fade a little late, which matters little, as a window is several horizons long.
		kernel.Fill(keeps, keeps[p.eldest])
	}
	fadeWeights(p.weightLanes(), w, keeps, block.horizon[p.eldest:])
	fadeCrosses(n, &p.running, keeps)
}

// Clear drops a lane's evidence. The next step must be a gap.
func (p *Panel) Clear(lane int) {
	vectors := slices.Concat(p.running.vectors(), p.totals.vectors(), p.history.vectors())
	for i := range p.queue {
		vectors = append(vectors, &p.queue[i].Cumulant, &p.queue[i].Prediction)
	}
	for _, vector := range vectors {
		(*vector)[lane] = 0
	}
	if !p.config.Shared {
		for _, vector := range p.weights.vectors() {
			(*vector)[lane] = 0
		}
		for i := range p.queue {
			p.queue[i].Rho[lane] = 0
		}
	}
}
