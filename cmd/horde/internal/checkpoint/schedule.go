package checkpoint

import (
	"sync/atomic"
	"time"
)

const (
	firstInterval   = 15 * time.Second
	usualInterval   = 5 * time.Minute
	longestInterval = 6 * time.Hour
	// At this rate a 16 GB card is written over once a week, and cheap flash lasts several hundred times that.
	bytesPerDay = 2e9
)

// automaticInterval is the wait between checkpoints of a given size. Early ones come sooner, because
// robots are switched off rather than shut down, and a short session should leave something.
func automaticInterval(size int64, running time.Duration) time.Duration {
	gentle := time.Duration(min(float64(size)/bytesPerDay*float64(24*time.Hour), float64(longestInterval)))
	return max(gentle, min(max(running, firstInterval), usualInterval))
}

// experienceShare is the least part of the daily writes that is left for experience, if there is any.
const experienceShare = 0.25

func (s *Store) checkpointInterval(size int64) time.Duration {
	if s.experience.size > 0 {
		size = int64(float64(size) / (1 - experienceShare))
	}
	return automaticInterval(size, time.Since(s.opened))
}

// experienceIsDue reports whether the daily writes allow the experience to be saved with a checkpoint of this size.
func (s *Store) experienceIsDue(checkpoint int64) bool {
	const day = float64(24 * time.Hour)
	spare := max(bytesPerDay-float64(checkpoint)*day/float64(s.checkpointInterval(checkpoint)), experienceShare*bytesPerDay)
	return s.interval != 0 || float64(time.Since(s.experience.written)) >= float64(s.experience.size)/spare*day
}

// schedule sets the time of the next save, counted from the start of the last.
func (s *Store) schedule(size int64, elapsed time.Duration) {
	interval := s.interval
	if interval == 0 {
		interval = s.checkpointInterval(size)
	}
	due := new(atomic.Bool)
	s.timer = time.AfterFunc(interval-elapsed, func() { due.Store(true) })
	s.due.Store(due)
}

func (s *Store) stopTimer() {
	if s.timer != nil {
		s.timer.Stop()
	}
	s.due.Store(nil)
}
