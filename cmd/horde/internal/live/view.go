package live

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/horde/horde/horde"
)

// checksInterval is how often the evidence is copied: it is many times the size of the predictions.
const checksInterval = time.Second

// A View is one fixed set of GVFs and their changing state. A reload replaces it, as does discovery.
type View struct {
	Setup
	GVFs      []horde.GVF // each has Labels
	Questions []Question
	Control   []int // the GVFs that have a greedy action
	Warnings  []Warning
	Plan      Plan
	Shown     time.Time // when this View was made

	retired       chan struct{}
	index         func() map[string]int
	questionIndex map[string]int
	searchText    func() []string
	snapshots     triple[Snapshot]
	evidence      triple[evidence]
	streams       atomic.Pointer[[]*Stream]

	// The loop's own.
	learner    Learner
	generation uint64
	window     *window
	unchecked  bool // there have been steps since checkedAt
	checkedAt  time.Time

	// Readers take turns. Summing up the evidence takes long, and must not delay a controller's predictions.
	evidenceReaders, readers sync.Mutex // in the order of locking
}

func newView(learner Learner, setup Setup) *View {
	setup.Export.StaleAfter = cmp.Or(setup.Export.StaleAfter, max(2*time.Second, 3*setup.Period))
	v := &View{
		Setup:      setup,
		GVFs:       slices.Clone(learner.GVFs()), // discovery renames them in place
		Shown:      time.Now(),
		retired:    make(chan struct{}),
		learner:    learner,
		generation: learner.Generation(),
	}
	for i := range v.GVFs {
		gvf := &v.GVFs[i]
		if gvf.Labels == nil {
			gvf.Labels = &horde.Labels{Question: gvf.Name}
		}
		if gvf.Learning.Algorithm == horde.GreedyGQ {
			v.Control = append(v.Control, i)
		}
	}
	v.Warnings = warningsOf(learner)
	v.Questions, v.questionIndex = groupByQuestion(v.GVFs)
	v.Plan = setup.Export.plan(v.GVFs, v.Questions)
	v.window = newWindow(setup.Export.Window, v.windowedNames())
	v.index = sync.OnceValue(v.buildIndex)
	v.searchText = sync.OnceValue(v.buildSearchText)
	v.streams.Store(new([]*Stream))
	v.evidence.init(func(e *evidence) { e.copyFrom(learner) })
	v.snapshots.init(func(s *Snapshot) {
		*s = Snapshot{
			Action:      -1,
			Readings:    make([]float64, len(setup.Sensors)),
			Predictions: make([]float32, len(v.GVFs)),
			Warnings:    make([]float32, len(v.Warnings)),
			Greedy:      make([]int, len(v.Control)),
			spreads:     make([]Spread, len(v.window.names)),
			view:        v,
		}
	})
	return v
}

// windowedNames identifies the signals whose means and peaks are kept, in the order of Snapshot.spreads.
func (v *View) windowedNames() []string {
	names := []string{"step time"}
	for _, sensor := range v.Sensors {
		names = append(names, "sensor "+sensor.Name)
	}
	for _, i := range v.Plan.Detail {
		names = append(names, "gvf "+v.GVFs[i].Name)
	}
	return names
}

func (v *View) publish(step *Step, sequence uint64) {
	predictions := v.learner.Predictions()
	steps := v.learner.Steps()

	s := v.snapshots.draft()
	s.Step, s.Arrived, s.Action = steps, step.Arrived, step.Action
	s.quarantined = v.learner.Quarantined()
	s.Outage, s.Still = step.Outage, v.learner.Still()
	for j := range step.Readings {
		s.Readings[j] = step.reading(j)
	}
	copy(s.Predictions, predictions)
	v.copyWarnings(s.Warnings, step.Outage)
	for j, i := range v.Control {
		s.Greedy[j] = v.learner.Action(i)
	}

	v.window.advance(step.Arrived)
	s.spreads[0] = v.window.add(0, step.Took.Seconds())
	for j, reading := range s.Readings {
		s.spreads[1+j] = v.window.add(1+j, reading)
	}
	first := 1 + len(s.Readings)
	for j, i := range v.Plan.Detail {
		s.spreads[first+j] = v.window.add(first+j, float64(s.Prediction(i)))
	}
	v.snapshots.commit()
	v.unchecked = true

	for _, stream := range *v.streams.Load() {
		stream.send(step, steps, sequence, predictions)
	}
}

func (v *View) refreshChecks(now time.Time, interval time.Duration) {
	if !v.unchecked || now.Sub(v.checkedAt) < interval {
		return
	}
	v.evidence.draft().copyFrom(v.learner)
	v.evidence.commit()
	v.unchecked, v.checkedAt = false, now
}

// Read calls use with the newest state. Other readers wait meanwhile, so use must do no I/O,
// and it must not keep the Snapshot.
func (v *View) Read(use func(*Snapshot)) {
	v.evidenceReaders.Lock()
	defer v.evidenceReaders.Unlock()
	v.readStep(func(s *Snapshot) {
		s.evidence = v.evidence.newest()
		use(s)
	})
}

// readStep is Read without the evidence.
func (v *View) readStep(use func(*Snapshot)) {
	v.readers.Lock()
	defer v.readers.Unlock()
	use(v.snapshots.newest())
}

// Current reports whether a frame that arrived at the given time still describes the robot.
func (v *View) Current(arrived time.Time) bool {
	return !arrived.IsZero() && time.Since(arrived) <= v.Export.StaleAfter
}

// Find returns the index of the GVF with the given name.
func (v *View) Find(name string) (int, bool) {
	i, ok := v.index()[name]
	return i, ok
}

// FindQuestion returns the position in Questions of the one with the given name.
func (v *View) FindQuestion(name string) (int, bool) {
	q, ok := v.questionIndex[name]
	return q, ok
}

func (v *View) buildIndex() map[string]int {
	index := make(map[string]int, len(v.GVFs))
	for i := range v.GVFs {
		index[v.GVFs[i].Name] = i
	}
	return index
}

// Search keeps those of gvfs whose name and labels hold every word of the query, in any letter case.
func (v *View) Search(gvfs []int, query string) []int {
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		texts := v.searchText()
		gvfs = slices.DeleteFunc(gvfs, func(i int) bool { return !strings.Contains(texts[i], word) })
	}
	return gvfs
}

func (v *View) buildSearchText() []string {
	texts := make([]string, len(v.GVFs))
	for i := range v.GVFs {
		labels := v.GVFs[i].Labels
		texts[i] = strings.ToLower(v.GVFs[i].Name + " " + labels.Question + " " + labels.Sensor + " " + labels.Horizon + " " + labels.Policy)
	}
	return texts
}
