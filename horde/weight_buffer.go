package horde

import "github.com/horde/horde/horde/internal/kernel"

// A weightBuffer carries the weights of a few neighbouring GVFs to or from their panel. Moving them together
// visits each row's cache line once, not once for each GVF.
type weightBuffer struct {
	panel        *panel
	first, lanes int
	weights      [][kernel.Lanes][]float32 // by head, lane and feature
}

// extend makes room for one more lane.
func (b *weightBuffer) extend(features int) {
	for head := range b.panel.kind.Heads {
		if head == len(b.weights) {
			b.weights = append(b.weights, [kernel.Lanes][]float32{})
		}
		if b.weights[head][b.lanes] == nil {
			b.weights[head][b.lanes] = make([]float32, features)
		}
	}
	b.lanes++
}

// read fills the buffer from a lane onward.
func (b *weightBuffer) read(p *panel, lane, features int) {
	b.panel, b.first, b.lanes = p, lane, 0
	for range min(kernel.Lanes, len(p.GVFs)-lane) {
		b.extend(features)
	}
	for head := range p.kind.Heads {
		p.learner.Table().Export(head*p.Lanes+lane, b.weights[head][:b.lanes])
	}
}

// add makes a lane the buffer's last, after writing out what it holds if that lane does not follow on.
func (b *weightBuffer) add(p *panel, lane, features int) {
	if p != b.panel || lane != b.first+b.lanes || lane%kernel.Lanes == 0 {
		b.write()
		b.panel, b.first, b.lanes = p, lane, 0
	}
	b.extend(features)
}

func (b *weightBuffer) last(head int) []float32 { return b.weights[head][b.lanes-1] }

func (b *weightBuffer) write() {
	for head := 0; b.lanes > 0 && head < len(b.panel.kind.Heads); head++ {
		b.panel.learner.Table().Import(head*b.panel.Lanes+b.first, b.weights[head][:b.lanes])
	}
}
