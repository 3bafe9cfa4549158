package pipeline

import (
	"os"
	"runtime/debug"
)

// TightenHeap has the whole process collect garbage early, if the horde is small. Growing features would otherwise
// double its heap, and steps make no garbage. Beside a large horde's weights that heap does not matter.
func (p *Pipeline) TightenHeap() {
	const smallHorde, percent = 128 << 20, 15
	if p.Horde.Size().Bytes < smallHorde && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
