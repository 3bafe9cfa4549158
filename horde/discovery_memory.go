package horde

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/horde/horde/horde/internal/discover"
	"github.com/horde/horde/horde/signal"
)

// Names of arrays.
const (
	poolArray = "discovery"

	// serialsArray is in each answer. It says which question was in each slot when the weights were
	// read, as an answer may be read later than its pool was, or be restored long after.
	serialsArray = "discovered"
)

// savedPool is a pool as checkpoints store it, with what it takes to outlast a change of config.
type savedPool struct {
	Pool     *discover.Pool
	Sensors  []string
	Subjects map[int]subject // the user's GVFs that slots ask about
	FirstGVF int
}

// A subject identifies a GVF by what it publishes. The name tells apart those that ask the same.
type subject struct {
	Name  string
	Key   [16]byte
	Scale float32
}

func (h *Horde) subject(gvf int) subject {
	return subject{h.gvfs[gvf].Name, h.discovery.keys[gvf], h.plan.Scale(gvf)}
}

func (h *Horde) saveDiscovery(m *Memory) {
	d := h.discovery
	saved := savedPool{Pool: d.Pool, Subjects: map[int]subject{}, FirstGVF: d.FirstGVF}
	for _, sensor := range h.plan.Spec.Sensors {
		saved.Sensors = append(saved.Sensors, sensor.Name)
	}
	for _, s := range d.Slots {
		if s.Form == discover.Prediction && s.Subject < d.FirstGVF {
			saved.Subjects[s.Subject] = h.subject(s.Subject)
		}
	}
	text, _ := json.Marshal(saved) // its numbers are all finite
	m.Shared, m.serials = append(m.Shared, Array{Name: poolArray, Bytes: text}), make([]uint32, d.Budget)
	for i, s := range d.Slots {
		m.serials[i] = s.Serial
	}
}

// stamp adds the slots' serials to an answer whose weights have just been read. A slot that has
// changed hands since the Memory was made gets none.
func (m *Memory) stamp(answer *Answer, buffer []byte) []byte {
	for slot, serial := range m.serials {
		if m.discovery.serials[slot].Load() != serial {
			serial = 0
		}
		buffer = binary.LittleEndian.AppendUint32(buffer, serial)
	}
	answer.Arrays = append(answer.Arrays, Array{Name: serialsArray, Bytes: buffer})
	return buffer
}

// learnedWith reports whether an answer was learned with the question that a slot has now.
func (d *discovery) learnedWith(answer *Answer, slot int) bool {
	serials, serial := find(answer.Arrays, serialsArray), d.Slots[slot].Serial
	return serials != nil && len(serials.Bytes) == 4*d.Budget && serial != 0 && binary.LittleEndian.Uint32(serials.Bytes[4*slot:]) == serial
}

// outdated reports whether an answer is to a question that a discovered GVF no longer asks.
func (d *discovery) outdated(answer *Answer, gvf int) bool {
	return d != nil && gvf >= d.FirstGVF && !d.learnedWith(answer, gvf-d.FirstGVF)
}

// current returns an answer's weights without those for questions that have gone.
func (d *discovery) current(answer *Answer, weights []float32) []float32 {
	if d == nil {
		return weights
	}
	copied := false
	for slot := range d.Slots {
		if d.learnedWith(answer, slot) {
			continue
		}
		if !copied {
			weights, copied = slices.Clone(weights), true
		}
		first, count := d.block(slot)
		clear(weights[first:][:count])
	}
	return weights
}

// restoreDiscovery takes over the saved questions, but for those whose subject is gone or has changed.
func (h *Horde) restoreDiscovery(text []byte) error {
	d := h.discovery
	var saved savedPool
	if err := json.Unmarshal(text, &saved); err != nil {
		return fmt.Errorf("discovered questions: %w", err)
	}
	if saved.Pool == nil || len(saved.Pool.Slots) != d.Budget || len(saved.Pool.Means) != len(saved.Sensors) {
		return errors.New("discovered questions: they do not fit the budget")
	}
	sensors := make([]int, len(saved.Sensors))
	for i, name := range saved.Sensors {
		if sensors[i] = slices.IndexFunc(h.plan.Spec.Sensors, func(s signal.Sensor) bool { return s.Name == name }); sensors[i] >= 0 {
			d.Means[sensors[i]] = saved.Pool.Means[i]
		}
	}
	d.Frames, d.Asked = saved.Pool.Frames, saved.Pool.Asked
	for i, s := range saved.Pool.Slots {
		s.Subject = h.findSubject(&saved, sensors, s.Question)
		d.Slots[i] = s
	}
	for i := range d.Slots {
		if !d.Usable(i) {
			d.Vacate(i)
		}
	}
	h.announceDiscovered()
	return nil
}

// findSubject returns the present number of what a saved question is about, or -1.
func (h *Horde) findSubject(saved *savedPool, sensors []int, q discover.Question) int {
	d := h.discovery
	switch slot := q.Subject - saved.FirstGVF; {
	case q.Form != discover.Prediction && q.Subject >= 0 && q.Subject < len(sensors):
		return sensors[q.Subject]
	case q.Form != discover.Prediction:
		return -1
	case slot >= 0 && slot < d.Budget:
		return d.FirstGVF + slot
	}
	wanted, found := saved.Subjects[q.Subject], -1
	for gvf := range d.FirstGVF {
		if s := h.subject(gvf); s.Key == wanted.Key && s.Scale == wanted.Scale && (found < 0 || s.Name == wanted.Name) {
			found = gvf
		}
	}
	return found
}
