package daemon

import (
	"reflect"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/endpoint"
	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/sensors"
)

// A link is the source in use, with counts that outlast a change of source. Only the loop changes it.
type link struct {
	options sensors.Options
	guard   sensors.Guard
	refused atomic.Uint64 // frames that the pipeline could not use

	mu     sync.Mutex
	source *sensors.Source
	past   sensors.Stats // of earlier sources
}

// open changes the source, unless it already has these options: opening a port resets an Arduino.
func (l *link) open(options sensors.Options, log *zap.Logger) error {
	if l.options.StaleAfter = options.StaleAfter; l.source != nil && reflect.DeepEqual(options, l.options) {
		l.source.SetStaleAfter(options.StaleAfter)
		return nil
	}
	opened := options
	opened.Connect, opened.Guard, opened.Logger = endpoint.Connect(options.URL, options.Period), l.guard, log
	past := l.past
	if l.source != nil {
		l.close() // a port takes one user at a time
		for past = l.stats(); l.source.Poll() != nil; {
			past.Skipped++
		}
	}
	source, err := sensors.Open(opened)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.options, l.source, l.past = options, source, past
	return nil
}

// close sends stop to a robot that is sent commands.
func (l *link) close() { _ = l.source.Close() } // it has no error to give

func (l *link) stats() sensors.Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, past := l.source.Stats(), &l.past
	for cause, count := range past.Rejected {
		s.Rejected[cause] += count
	}
	s.Connects += past.Connects
	s.Skipped += past.Skipped
	for _, counter := range sourceCounters {
		*counter.of(&s) += *counter.of(past)
	}
	return s
}

func (l *link) health() live.Source {
	s := l.stats()
	return live.Source{
		Up: s.Up, Passive: s.Passive, Problem: s.Problem,
		Rejected: s.Rejected.Total() + l.refused.Load(), Dropped: s.Skipped, Reconnects: max(s.Connects, 1) - 1,
	}
}
