package screen

import "github.com/horde/horde/horde/internal/kernel"

// In these loops each lane is a sensor.

// flagWildGo marks the readings that are far outside all that the sensor has shown.
func flagWildGo(n int, s *Screen) {
	for i := range n {
		x, least, most := s.reading[i], s.least[i], s.most[i]
		beyond := max(least-x, x-most)
		s.flags[i] = kernel.If(most > least, kernel.If(beyond > wildSpans*(most-least), 1, 0), 0)
	}
}

// watchGo takes in a reading, and marks the sensors that have moved, by staying away for awayFrames,
// or for patience frames at one value. share is the frame's weight in the usual spread.
func watchGo(n int, s *Screen, patience, share float32) {
	for i := range n {
		x, last, least, most, noise := s.reading[i], s.last[i], s.least[i], s.most[i], s.noise[i]
		// A sensor that has shown two values is a switch, and any change of it is movement.
		graded := kernel.If(most > least, kernel.If(x == least, s.graded[i], kernel.If(x == most, s.graded[i], 1)), 0)
		away := kernel.If(kernel.Abs(x-s.anchor[i]) > noiseBand*noise, s.away[i]+kernel.If(x == last, 1, patience/awayFrames), 0)
		moved := kernel.If(graded > 0, kernel.If(away < patience, 0, 1), kernel.If(x == last, 0, 1))
		s.flags[i], s.away[i], s.anchor[i] = moved, (1-moved)*away, kernel.If(moved > 0, x, s.anchor[i])
		s.last[i], s.least[i], s.most[i], s.graded[i] = x, min(least, x), max(most, x), graded

		s.noise[i] = kernel.Cut(noise+(kernel.Abs(x-last)-noise)/noiseFrames, 1e-30)
		deviation := x - s.mean[i]
		s.mean[i] += share * deviation
		s.spread[i] = kernel.Cut(s.spread[i]+share*(kernel.Abs(deviation)-s.spread[i]), 1e-30)
	}
}
