package horde

import (
	"slices"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/grown"
	"github.com/horde/horde/horde/internal/pace"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/signal"
)

// rehearsalWork bounds a rehearsal, in the units of package pace.
const rehearsalWork = 3e9

// rehearse returns a pupil: a new horde with the given GVFs that has lived through some of the experience.
// That suits every algorithm, since each learns as it always does. It returns nil if there is nothing to
// rehearse, or no room or time for it.
func rehearse(p *plan.Plan, gvfs []int, past experience.Sample, scaling []byte, job *pace.Job) *Horde {
	pupil := newPupil(p, gvfs)
	if pupil == nil {
		return nil
	}
	if err := pupil.encoder.UnmarshalBinary(scaling); err != nil {
		return nil
	}
	size := pupil.Size()
	work := 3000 + 30*size.Active + size.GVFs*(40+size.Active/2)
	past = past.Typical(int(rehearsalWork / float64(work)))
	frames := past.Len()
	if frames < fewestFrames {
		return nil
	}
	in := signal.Inputs{Readings: make([]float64, past.Width-1)}
	for frame, visit := range past.Frames() {
		// The grown features are weighed on frames that they were not grown from.
		if frame == frames*2/3 && pupil.plan.Growth.GVFs > 0 {
			pupil.tick.grown = grown.Fit(pupil.plan, past.First(frame), job).NewFeatures()
		}
		if visit.Load(&in) {
			pupil.noteMissing(in.Readings)
		}
		pupil.step(Frame{Readings: in.Readings, Action: in.Action, Gap: visit.Broken, Intervened: in.Intervened})
		job.Spend(work)
	}
	pupil.Settle()
	return pupil
}

func newPupil(p *plan.Plan, gvfs []int) *Horde {
	if len(gvfs) == 0 || p.Discovery != nil { // discovered features cannot be had again
		return nil
	}
	s := p.Spec
	s.Verification.Off, s.Threads, s.Warnings = true, 1, nil
	if s.MaxBytes > 0 { // a reload holds two hordes already
		s.MaxBytes = max(s.MaxBytes-2*p.Size.Bytes, 1)
	}
	s.Experience.Bytes = max(p.Experience.Bytes(), MinExperience)
	s.GVFs = nil
	for _, gvf := range gvfs {
		s.GVFs = append(s.GVFs, p.GVFs[gvf])
	}
	pupil, err := New(s)
	if err != nil { // something reads the predictions of the others
		s.GVFs = p.Spec.GVFs
		pupil, err = New(s)
	}
	if err != nil {
		return nil
	}
	pupil.past.store, pupil.past.screen = nil, nil // these frames have been screened and stored
	return pupil
}

// noteMissing records which sensors a pupil has had no reading of.
func (h *Horde) noteMissing(readings []float64) {
	if h.past.missing == nil {
		h.past.missing = make([]bool, len(readings))
	}
	for i, reading := range readings {
		h.past.missing[i] = h.past.missing[i] || reading != reading
	}
}

// learnFrom gives each of the GVFs the pupil's answer, if it has a sound one, and returns how many got one.
func (h *Horde) learnFrom(pupil *Horde, gvfs []int) (trained int) {
	wanted := make(map[string]int, len(gvfs))
	for _, gvf := range gvfs {
		if pupil.past.missing == nil || !slices.ContainsFunc(h.plan.Sensors(gvf), func(s int) bool { return pupil.past.missing[s] }) {
			wanted[h.gvfs[gvf].Name] = gvf
		}
	}
	m := pupil.Memory()
	if len(gvfs) == len(h.lanes) { // no other answer depends on the scaling
		_ = h.encoder.UnmarshalBinary(find(m.Shared, scalingArray).Bytes) // it fits, as the features are the same
	}
	var pending weightBuffer
	defer pending.write()
	for answer := range m.Answers() {
		gvf, ok := wanted[answer.Name]
		if !ok {
			continue
		}
		h.release(gvf)
		if h.restore(gvf, answer, &pending) == nil {
			trained++
		}
	}
	return trained
}
