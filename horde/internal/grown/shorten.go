package grown

import (
	"slices"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/pace"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/signal"
)

const (
	leadUp, aftermath = 160, 16 // the frames round an event that are kept with it
	rareShare         = 1.0 / 8 // of the experience, at most, that lies round rare events
)

// shorten returns about Growth.Frames frames that stand for the experience. Thinning alone would spend a whole clip
// on each rare event, and so keep few. So the frames round such events are sampled apart, and get up to half of the room.
func shorten(p *plan.Plan, past experience.Sample, job *pace.Job) experience.Sample {
	clipFrames := p.Experience.ClipFrames
	clips := max(p.Growth.Frames/clipFrames, 4)
	if len(past.Clips) <= clips {
		return past
	}
	eventful, count := roundEvents(p, past, job)
	if count == 0 || float32(count) > rareShare*float32(len(eventful)) {
		return past.Thin(clips, job)
	}
	room := min(count, clips*clipFrames/2)
	odds := float32(room) / float32(count)
	short, survivors := experience.Sample{Width: past.Width}, past.Thin(clips-room/clipFrames, job).Clips
	var due float32
	for _, c := range past.Clips {
		var dullWeight float32
		if survivors[0].Start == c.Start { // the newest always survives
			dullWeight, survivors = survivors[0].Weight, survivors[1:]
		}
		for len(c.Values) > 0 {
			frames := len(c.Values) / past.Width
			if end := slices.Index(eventful[:frames], !eventful[0]); end > 0 {
				frames = end
			}
			piece := experience.Clip{Start: c.Start, Weight: dullWeight, Values: c.Values[:frames*past.Width]}
			if eventful[0] {
				piece.Weight, due = 0, due+odds
				if due >= 1 {
					piece.Weight, due = c.Weight/odds, due-1
				}
			}
			if piece.Weight > 0 {
				short.Clips = append(short.Clips, piece)
			}
			c.Start, c.Values, eventful = c.Start+uint64(frames), c.Values[len(piece.Values):], eventful[frames:]
		}
	}
	return short
}

// roundEvents marks the frames round each one on which a question ends, and counts them.
func roundEvents(p *plan.Plan, past experience.Sample, job *pace.Job) (marks []bool, count int) {
	marks = make([]bool, past.Len())
	signals := p.NewSignals()
	in := signal.Inputs{Readings: make([]float64, past.Width-1), Predictions: make([]float32, len(p.GVFs))}
	marked := 0 // the frame after the last that is
	for frame, visit := range past.Frames() {
		visit.Load(&in)
		clear(signals.Endings)
		signals.ReadFrame(&in, true)
		if slices.Contains(signals.Endings, 1) {
			for marked = max(marked, frame-leadUp); marked < min(frame+aftermath, len(marks)); marked++ {
				marks[marked], count = true, count+1
			}
		}
		job.Spend(30 + 5*p.Slots())
	}
	return marks, count
}
