package horde

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/horde/horde/horde/internal/grown"
	"github.com/horde/horde/horde/internal/plan"
)

// A Reliance is how much a GVF's grown features depend on one sensor, or on "action".
type Reliance struct {
	Sensor string  `json:"sensor"`
	Share  float64 `json:"share"` // of their dependence on all
}

// Reliance lists, for each GVF, the few sensors that it relies on most, in that order. It is nil until
// features have been grown. The first call after each growth takes about as long as the growth did.
func (h *Horde) Reliance() [][]Reliance { return h.past.reliance() }

// Reliance returns what [Horde.Reliance] gave for the GVF when its answer was saved.
func (a *Answer) Reliance() (reliance []Reliance) {
	if saved := find(a.Arrays, relianceArray); saved != nil && json.Unmarshal(saved.Bytes, &reliance) != nil {
		return nil
	}
	return reliance
}

func saveReliance(reliance []Reliance) Array {
	text, _ := json.Marshal(reliance) // its numbers are finite
	return Array{Name: relianceArray, Bytes: text}
}

func relianceOf(p *plan.Plan, model *grown.Model) func() [][]Reliance {
	const (
		mostListed = 5
		leastShare = 0.02
	)
	return sync.OnceValue(func() [][]Reliance {
		byChannel, all := model.Reliance(), make([][]Reliance, len(p.GVFs))
		for gvf := range all {
			var total float64
			for _, changes := range byChannel {
				total += float64(changes[gvf])
			}
			for channel, changes := range byChannel {
				r := Reliance{"action", math.Round(100*float64(changes[gvf])/total) / 100}
				if channel < len(p.Growth.Sensors) {
					r.Sensor = p.Spec.Sensors[p.Growth.Sensors[channel]].Name
				}
				if p.Grows(gvf) && r.Share >= leastShare {
					all[gvf] = append(all[gvf], r)
				}
			}
			slices.SortStableFunc(all[gvf], func(a, b Reliance) int { return cmp.Compare(b.Share, a.Share) })
			all[gvf] = all[gvf][:min(len(all[gvf]), mostListed)]
		}
		return all
	})
}
