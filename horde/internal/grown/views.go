package grown

import (
	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/plan"
)

// The views of a channel, which is a sensor or whether one action was taken.
// Trees get those that a dropout does not disturb. Least squares gets those that are linear in the readings.
const (
	median      = iota // of the last three readings
	average4           // of the median, with a time constant of so many frames
	average16          //
	quickChange        // the median less average4
	slowChange         // average4 less average16
	reading            // both get this
	band2              // the reading less its 2-frame average
	band4              // that average less the 4-frame one
	band16             // and so on
	band64             //
	viewCount
)

// The views that are levels, not changes. A counter never comes back to one.
var isLevel = [viewCount]bool{median: true, average4: true, average16: true, reading: true}

// Views turns a stream of frames into a model's inputs.
type Views struct {
	Values []float32 // viewCount for each channel; NaN while its sensor is missing

	sensors []int
	earlier [][2]float32 // each channel's last readings
}

// NewViews returns the views that a plan's features are grown from.
func NewViews(g *plan.Growth) *Views {
	channels := len(g.Sensors) + g.Actions
	return &Views{Values: make([]float32, channels*viewCount), sensors: g.Sensors, earlier: make([][2]float32, channels)}
}

// Observe takes in a frame. broken says that it does not follow from the last.
func (v *Views) Observe(frame experience.Frame, broken bool) {
	readings := frame.Readings()
	for channel := range v.earlier {
		x := kernel.If(channel-len(v.sensors) == frame.Action(), 1, 0)
		if channel < len(v.sensors) {
			x = readings[v.sensors[channel]]
		}
		out, earlier := (*[viewCount]float32)(v.Values[channel*viewCount:]), &v.earlier[channel]
		if broken || !(kernel.Abs(out[band64]+out[slowChange]+x) < huge) {
			*out, *earlier = [viewCount]float32{median: x, average4: x, average16: x, reading: x}, [2]float32{x, x}
			continue
		}
		update(out, x, middle(x, earlier[0], earlier[1]))
		*earlier = [2]float32{x, earlier[0]}
	}
}

func middle(a, b, c float32) float32 { return max(min(a, b), min(max(a, b), c)) }

// update keeps each average as the reading's distance from it, so that a large offset costs no precision.
func update(out *[viewCount]float32, x, m float32) {
	follow := func(distance, change, frames float32) float32 {
		return kernel.Cut((distance+change)*(1-1/frames), tiny)
	}
	change := m - out[median]
	from4, from16 := follow(out[quickChange], change, 4), follow(out[quickChange]+out[slowChange], change, 16)
	out[median], out[average4], out[average16], out[quickChange], out[slowChange] = m, m-from4, m-from16, from4, from16-from4

	change = x - out[reading]
	var before, after float32
	for i, frames := range [...]float32{2, 4, 16, 64} {
		before += out[band2+i]
		distance := follow(before, change, frames)
		out[band2+i], after = distance-after, distance
	}
	out[reading] = x
}
