package horde

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/plan"
)

// A task is what is done to every panel.
type task uint8

const (
	predictAndLearn task = iota
	predictOnly
	learnOnly
)

// workers spreads panels over goroutines. The caller works too, and takes whatever the others have
// not, so a step never waits for a goroutine to wake.
type workers struct {
	panels    []*panel
	tick      *tick
	workspace *journal.Workspace // the caller's

	task     task
	batch    int32        // panels taken at once
	unbegun  atomic.Int32 // panels; negative when all are taken
	working  sync.WaitGroup
	wake     chan struct{}
	helpers  int
	finished sync.WaitGroup
}

// threadsFor returns how many goroutines to step with.
func threadsFor(p *plan.Plan) int {
	// Waking a goroutine takes tens of microseconds, so each must have about that much to do.
	const rowsPerThread = 1 << 20
	// A GVF that grows features has a second head, and its blends and estimates cost as much as so many more rows.
	const grownRows = 600
	threads := p.Spec.Threads
	if threads <= 0 {
		rows := int64(p.Size.GVFs+p.Growth.GVFs)*int64(p.Size.Active+journal.Depth) + grownRows*int64(p.Growth.GVFs)
		threads = int(min(rows/rowsPerThread, 64))
	}
	return max(1, min(threads, runtime.GOMAXPROCS(0), len(p.Layouts)))
}

func newWorkers(threads int, panels []*panel, t *tick) *workers {
	ws := &workers{panels: panels, tick: t, helpers: threads - 1, wake: make(chan struct{}, threads)}
	ws.batch = int32(max(1, len(panels)/(32*threads)))
	ws.workspace = ws.newWorkspace()
	for range ws.helpers {
		w := ws.newWorkspace()
		ws.finished.Go(func() {
			for range ws.wake {
				ws.work(w)
			}
		})
	}
	return ws
}

func (ws *workers) newWorkspace() *journal.Workspace {
	w := &journal.Workspace{}
	for _, p := range ws.panels {
		p.learner.Table().Reserve(w)
	}
	return w
}

func (ws *workers) stop() {
	close(ws.wake)
	ws.finished.Wait()
}

func (ws *workers) run(t task) {
	ws.task = t
	if ws.helpers == 0 {
		ws.do(ws.panels, ws.workspace)
		return
	}
	ws.working.Add(len(ws.panels))
	ws.unbegun.Store(int32(len(ws.panels)))
	for range ws.helpers - len(ws.wake) {
		ws.wake <- struct{}{}
	}
	ws.work(ws.workspace)
	ws.working.Wait()
}

func (ws *workers) work(w *journal.Workspace) {
	for {
		left := ws.unbegun.Add(-ws.batch) + ws.batch
		if left <= 0 {
			return
		}
		panels := ws.panels[len(ws.panels)-int(left):][:min(ws.batch, left)]
		ws.do(panels, w)
		ws.working.Add(-len(panels))
	}
}

func (ws *workers) do(panels []*panel, w *journal.Workspace) {
	for _, p := range panels {
		switch ws.task {
		case predictAndLearn:
			p.predict(ws.tick, w)
			p.learn(ws.tick, w)
		case predictOnly:
			p.predict(ws.tick, p.own)
		case learnOnly:
			w.Reset()
			p.readSignals(w)
			publish(p.Lanes, p) // again, to raise the limits by the cumulants that have only now been read
			p.learn(ws.tick, w)
		}
	}
}
