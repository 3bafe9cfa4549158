package journal

import "github.com/horde/horde/horde/internal/kernel"

// Gain returns a factor for each lane, at first 1, that stands between the table and the true weights.
// Changing it shrinks a whole weight vector at no cost. The caller multiplies what it reads by the
// gain and divides its updates by it.
func (p *Panel) Gain() []float32 {
	if p.nextGain == nil {
		p.nextGain, p.gain = p.history.arena.Filled(p.Width, 1), p.history.arena.Filled(p.Width, 1)
	}
	return p.nextGain
}

// ApplyGain moves the gain into the table, which takes a pass over all of it. Call it after Commit.
func (p *Panel) ApplyGain(w *Workspace) {
	p.Flush(w)
	p.Lock()
	defer p.Unlock()
	for start := 0; start < len(p.Rows); start += p.rowWidth() {
		kernel.Multiply(p.Rows[start:][:p.Width], p.nextGain)
	}
	kernel.Fill(p.nextGain, 1)
	kernel.Fill(p.gain, 1)
}

// Forget clears the weights and traces of so many features at the next flush. They must stay off until then.
func (p *Panel) Forget(feature, count int) {
	p.forgotten = append(p.forgotten, [2]int{feature, feature + count})
}

// Clear zeroes a lane's weights and traces, and sets its gain to 1. Call it after Flush.
func (p *Panel) Clear(lane int) {
	p.Lock()
	defer p.Unlock()
	for i := lane; i < len(p.Rows); i += p.Width {
		p.Rows[i] = 0
	}
	if p.gain != nil {
		p.gain[lane], p.nextGain[lane] = 1, 1
	}
}
