// Package workload makes the synthetic hordes and streams on which speed is measured, and holds the
// conventional learner that the journal is compared with.
package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

// A Workload is a horde and a stream for it. Every γ and policy is asked of every cumulant.
type Workload struct {
	Name string
	GVFs int

	// Features are Tilings groups of Tiles, one on in each group. On each step a group moves to another
	// tile with the chance Move. Real adds dense real-valued features that change on every step.
	Tilings, Tiles int
	Move           float64
	Real           int

	Gammas   int  // how many differ; up to 4 they are the usual ones
	Episodic bool // γ is 1, with an end every 100 steps or so

	// Policies, if not zero, makes it GTD(λ), not TD(λ). Each follows the uniform behaviour over three
	// actions on a third of the steps.
	Policies int

	Steps int // to run at least; the second half is timed
}

// Standard are the workloads that the speed targets are set on.
var Standard = []Workload{
	{Name: "nexting", GVFs: 2160, Tilings: 457, Tiles: 13, Move: 0.1, Gammas: 4, Steps: 2000},
	{Name: "wide", GVFs: 10_000, Tilings: 32, Tiles: 512, Move: 0.3, Gammas: 4, Steps: 2000},
	{Name: "off-policy", GVFs: 2000, Tilings: 64, Tiles: 64, Move: 0.3, Gammas: 4, Policies: 10, Steps: 2000},
	{Name: "jumpy", GVFs: 2160, Tilings: 457, Tiles: 13, Move: 1, Gammas: 4, Steps: 1000},
	{Name: "million", GVFs: 1_000_000, Tilings: 16, Tiles: 64, Move: 0.3, Gammas: 4, Steps: 300},
}

// Awkward are shapes that suit the journal less.
var Awkward = []Workload{
	{Name: "one", GVFs: 1, Tilings: 32, Tiles: 64, Move: 0.3, Gammas: 1, Steps: 100_000},
	{Name: "ten", GVFs: 10, Tilings: 32, Tiles: 64, Move: 0.3, Gammas: 2, Steps: 100_000},
	{Name: "all-different", GVFs: 1000, Tilings: 32, Tiles: 64, Move: 0.3, Gammas: 1000, Policies: 1000, Steps: 1000},
	{Name: "small-questions", GVFs: 2000, Tilings: 32, Tiles: 64, Move: 0.3, Gammas: 400, Steps: 1000},
	{Name: "gamma-one", GVFs: 2000, Tilings: 32, Tiles: 64, Move: 0.3, Gammas: 1, Episodic: true, Steps: 2000},
	{Name: "dense", GVFs: 2000, Real: 256, Gammas: 4, Steps: 2000},
	{Name: "many-features", GVFs: 1000, Tilings: 25, Tiles: 4000, Move: 0.3, Gammas: 4, Steps: 2000},
}

const (
	lambda  = 0.9
	actions = 3
)

// groups is the number of pairs of γ and policy. If there are as many policies as γs, they pair off.
func (w Workload) groups() int {
	if w.Policies == 0 || w.Policies == w.Gammas {
		return w.Gammas
	}
	return w.Gammas * w.Policies
}

func (w Workload) cumulants() int { return max(1, w.GVFs/w.groups()) }

func (w Workload) gamma(group int) float64 {
	switch i := group % w.Gammas; {
	case w.Episodic:
		return 1
	case w.Gammas <= 4:
		return [...]float64{0, 0.8, 0.95, 0.9875}[4-w.Gammas+i]
	default:
		return 0.9875 * float64(i) / float64(w.Gammas-1)
	}
}

func (w Workload) policy(group int) int { return group * w.Policies / w.groups() }

func (w Workload) alpha() float64 {
	if w.Policies > 0 {
		return 0.01
	}
	return 0.1
}

// A frame's readings are the tiles, the real features, each policy's choice, the end of an episode,
// and the cumulants.
func (w Workload) firstChoice() int   { return w.Tilings + w.Real }
func (w Workload) end() int           { return w.firstChoice() + w.Policies }
func (w Workload) firstCumulant() int { return w.end() + 1 }

// Spec returns the workload's horde, with verification and experience off.
func (w Workload) Spec() horde.Spec {
	spec := horde.Spec{Verification: horde.Verification{Off: true}, Experience: horde.Experience{Off: true}}
	sensor := func(kind string, i, most int) string {
		spec.Sensors = append(spec.Sensors, signal.Sensor{Name: kind + strconv.Itoa(i), Max: float64(most)})
		return kind + strconv.Itoa(i)
	}
	for i := range w.Tilings {
		spec.Features = append(spec.Features, features.Spec{OneHot: &features.OneHot{Input: sensor("tile", i, w.Tiles-1), Size: w.Tiles}})
	}
	for i := range w.Real {
		spec.Features = append(spec.Features, features.Spec{Real: &features.Real{Input: sensor("real", i, 1)}})
	}
	gvf := horde.GVF{Learning: horde.Learning{Algorithm: horde.TD, Alpha: new(w.alpha()), Lambda: new(lambda)}}
	policies := make([]*horde.Policy, max(1, w.Policies))
	for i := range w.Policies {
		choice := sensor("choice", i, actions-1)
		policies[i] = &horde.Policy{Weights: []string{choice + " == 0", choice + " == 1", choice + " == 2"}}
		spec.Actions, spec.Behavior.Policy = []string{"a", "b", "c"}, &horde.Policy{Weights: []string{"1", "1", "1"}}
		gvf.Learning.Algorithm, gvf.Learning.AlphaH = horde.GTD, new(w.alpha()/10)
	}
	if end := sensor("end", 0, 1); w.Episodic {
		gvf.Until = end
	}
	gammas := make([]string, w.groups())
	for group := range gammas {
		gammas[group] = fmt.Sprint(w.gamma(group))
	}
	spec.GVFs = make([]horde.GVF, 0, w.GVFs)
	for i := range w.cumulants() {
		gvf.Cumulant = sensor("cumulant", i, 1)
		for group, gamma := range gammas {
			gvf.Name, gvf.Gamma, gvf.Policy = strconv.Itoa(len(spec.GVFs)), gamma, policies[w.policy(group)]
			spec.GVFs = append(spec.GVFs, gvf)
		}
	}
	return spec
}

// Frames returns a function that gives the workload's next frame, the same stream every time.
func (w Workload) Frames() func() horde.Frame {
	const noiseLength = 4096
	random := rand.New(rand.NewPCG(1, 2))
	noise := make([]float64, noiseLength+w.cumulants())
	for i := range noise {
		noise[i] = float64(random.IntN(1000)) / 1000
	}
	readings, step := make([]float64, w.firstCumulant()+w.cumulants()), 0
	return func() horde.Frame {
		for i := range w.end() {
			switch {
			case i >= w.firstChoice():
				readings[i] = float64(random.IntN(actions))
			case i >= w.Tilings:
				readings[i] = random.Float64()
			case random.Float64() < w.Move:
				readings[i] = float64((int(readings[i]) + 1 + random.IntN(w.Tiles-1)) % w.Tiles)
			}
		}
		readings[w.end()] = float64(random.IntN(100) / 99)
		copy(readings[w.firstCumulant():], noise[step%noiseLength:])
		step++
		return horde.Frame{Readings: readings, Action: random.IntN(actions)}
	}
}

// IsStandard reports whether w is one of the Standard workloads.
func (w Workload) IsStandard() bool { return slices.Contains(Standard, w) }
