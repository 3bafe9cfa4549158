package sensors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/sensors/create"
	"github.com/horde/horde/sensors/wire"
)

// ErrClosed is what Next returns once the source is closed.
var ErrClosed = errors.New("the source is closed")

const (
	firstRetry = 10 * time.Millisecond
	lastRetry  = 500 * time.Millisecond
	// stopWait bounds the wait for the last command when the line is blocked.
	stopWait = 500 * time.Millisecond
	// A serial line that stays quiet this long after opening was not in the middle of a record.
	quietStart = 50 * time.Millisecond
	// greetEvery is how often a silent Create is greeted again: one on its dock may not listen.
	greetEvery = time.Second
	// After this long without a byte, it is no longer an Arduino that is starting up.
	muteAfter = 5 * time.Second
)

// A Source is a live robot. It connects, and reconnects, in the background until it is closed.
// Next and Poll belong to one goroutine; the other methods may be called from any.
type Source struct {
	options        Options
	stop, farewell []byte
	cancel         context.CancelFunc
	done           chan struct{}
	frames         *frameQueue
	outbox         outbox
	resampling     chan struct{} // tells the pacer that it has steps to end
	heartbeat      *time.Ticker  // shows the backlog that this process runs

	mu      sync.Mutex // guards the rest
	decoder wire.Decoder
	framer  *framer
	stats   Stats
	now     time.Time // of the bytes or the tick being handled
	paced   bool      // the pacer knows when the next step is due
}

// Open checks the options and starts to connect. A robot that is not there yet is no error: Stats
// says what the matter is.
func Open(o Options) (*Source, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o = o.withDefaults()
	if o.Connect == nil {
		var err error
		if o.Connect, err = Transport(o.URL, o.Baud); err != nil {
			return nil, optionErrorf("url", "%w", err)
		}
	}
	s := &Source{
		options:    o,
		done:       make(chan struct{}),
		frames:     newFrameQueue(o),
		outbox:     outbox{wake: make(chan struct{}, 1)},
		resampling: make(chan struct{}, 1),
	}
	if o.Stop != "" {
		var err error
		if s.stop, err = o.Encode(o.Stop); err != nil {
			return nil, optionErrorf("stop", "%w", err)
		}
	}
	s.framer = newFramer(o, true, &s.stats, func(f *Frame, times int) { s.frames.push(f, times, s.now) })
	s.heartbeat = time.NewTicker(s.framer.backlog.heartbeat())
	s.decoder = o.newDecoder(s.framer.fields)
	s.farewell = s.stop
	if o.Format == Create {
		s.farewell = slices.Concat(s.stop, create.Farewell(o.Stop != ""))
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	go s.run(ctx)
	return s, nil
}

// Ready yields when Poll may have a frame, and yields again for as long as more are waiting.
func (s *Source) Ready() <-chan struct{} { return s.frames.ready }

// Poll returns the oldest waiting frame, or nil. The frame is valid until another is returned.
func (s *Source) Poll() *Frame { return s.frames.pop() }

// Next waits for a frame, which is valid until another is returned.
func (s *Source) Next(ctx context.Context) (*Frame, error) {
	for ctx.Err() == nil {
		if frame := s.Poll(); frame != nil {
			return frame, nil
		}
		select {
		case <-s.Ready():
		case <-s.done:
			return nil, ErrClosed
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// Write queues a copy of a command from Options.Encode, and never waits. It reports false if the robot
// is not connected: commands are not saved for later.
func (s *Source) Write(command []byte) bool { return s.outbox.put(command, false) }

// Offer is Write for a message that the next one makes worthless, such as a line of predictions. Only
// the newest waits, and commands go before it.
// A Create, which would take the bytes for opcodes, is offered nothing.
func (s *Source) Offer(message []byte) {
	if s.options.Format != Create {
		s.outbox.putOffer(message)
	}
}

// Stop discards what waits to be written and sends Options.Stop. It reports whether that was queued.
func (s *Source) Stop() bool { return s.stop != nil && s.outbox.put(s.stop, true) }

// Close sends Options.Stop, waiting at most half a second for a blocked line, and disconnects.
func (s *Source) Close() error {
	s.cancel()
	<-s.done
	return nil
}

// SetStaleAfter changes Options.StaleAfter, and keeps the connection.
func (s *Source) SetStaleAfter(age time.Duration) {
	o := s.options
	o.StaleAfter = age
	age = o.withDefaults().StaleAfter
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stats.Up {
		s.framer.backlog.beat(time.Now()) // the time since the last goes by the old limit
	}
	s.framer.StaleAfter, s.framer.backlog.silence = age, age
	s.heartbeat.Reset(s.framer.backlog.heartbeat())
}

// Stats returns the present state and counts.
func (s *Source) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.stats
	skipped, gaps := s.frames.losses()
	stats.Skipped, stats.Gaps = skipped, stats.Gaps+gaps
	stats.Written, stats.Unwritten = s.outbox.counts()
	return stats
}

// run is the one reconnect loop.
func (s *Source) run(ctx context.Context) {
	defer close(s.done)
	defer s.heartbeat.Stop()
	chunk := make([]byte, chunkSize)
	retry, reported := firstRetry, ""
	barren := false // the last connection gave no frame; a run of those must not flood the log
	for {
		began := time.Now()
		conn, err := s.options.Connect(ctx)
		if err == nil {
			if !barren {
				s.options.Logger.Info("source is connected", zap.String("url", s.options.URL))
			}
			before := s.Stats().Frames
			err = errors.New("the connection was lost: the other end closed it")
			if cause := s.serve(ctx, conn, chunk); !errors.Is(cause, io.EOF) {
				err = fmt.Errorf("the connection was lost: %w", cause)
			}
			if barren = s.Stats().Frames == before; !barren {
				retry, reported = firstRetry, ""
			}
		}
		if ctx.Err() != nil {
			return
		}
		s.setProblem(err.Error())
		if err.Error() != reported {
			reported = err.Error()
			s.options.Logger.Warn("source is down; retrying until it is back", zap.String("url", s.options.URL), zap.Error(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(firstRetry, retry-time.Since(began))):
			retry = min(2*retry, lastRetry)
		}
	}
}

func (s *Source) setProblem(problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats.Problem = problem
}

// serve runs one connection to its end. All its goroutines are gone when it returns.
func (s *Source) serve(ctx context.Context, conn io.ReadWriteCloser, chunk []byte) error {
	opened := time.Now()
	dismissGuard := s.guard(conn)
	s.outbox.start()
	s.mu.Lock()
	s.stats.Up, s.stats.Problem = true, ""
	s.stats.Connects++
	s.framer.backlog.start(opened)
	s.framer.frame.Connection = s.stats.Connects
	s.mu.Unlock()

	var workers sync.WaitGroup
	// A line that fails in either direction is of no use: the robot could not be stopped.
	failed, writeEnded := make(chan error, 2), make(chan error, 1)
	workers.Go(func() { failed <- s.read(conn, chunk) })
	workers.Go(func() {
		err := s.outbox.drain(conn)
		writeEnded <- err
		if err != nil {
			failed <- err
		}
	})

	err := s.pace(ctx, failed)
	if ctx.Err() != nil {
		s.outbox.finish(s.farewell)
		select {
		case err = <-writeEnded:
		case <-time.After(stopWait):
			err = errors.New("the line is blocked")
		}
		if err != nil && len(s.stop) > 0 {
			s.options.Logger.Warn("the last stop command was not sent", zap.Error(err))
		}
	}
	s.outbox.finish(nil)
	dismissGuard()
	conn.Close()
	workers.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats.Up, s.stats.Passive, s.now = false, false, time.Now()
	s.framer.interrupt()
	return err
}

func (s *Source) guard(conn io.ReadWriteCloser) (dismiss func()) {
	shared, ok := conn.(syscall.Conn)
	if !ok || s.stop == nil || s.options.Guard == nil {
		return func() {}
	}
	return s.options.Guard(shared, s.farewell)
}

func (s *Source) read(conn io.Reader, chunk []byte) error {
	opened := time.Now()
	_, serial := conn.(*Port)
	for first := true; ; {
		n, err := conn.Read(chunk)
		if n > 0 {
			s.mu.Lock()
			now := time.Now()
			if first {
				s.decoder.Restart(serial && now.Sub(opened) < quietStart)
				first = false
			}
			s.receive(chunk[:n], now)
			s.mu.Unlock()
		}
		if err != nil {
			return err
		}
	}
}

func (s *Source) receive(p []byte, now time.Time) {
	s.now = now
	s.stats.Bytes += uint64(len(p))
	s.framer.backlog.read(len(p), now)
	s.decoder.Feed(p)
	for rec := s.decoder.Next(); rec != nil; rec = s.decoder.Next() {
		s.framer.push(rec, now)
	}
	if s.stats.Resampling && s.framer.byArrival && !s.paced {
		signal(s.resampling)
	}
}

// pace does what is driven by time and not by bytes, until the connection or ctx ends.
func (s *Source) pace(ctx context.Context, failed <-chan error) error {
	step := time.NewTimer(time.Hour)
	defer step.Stop()
	watch := time.NewTicker(greetEvery)
	defer watch.Stop()
	s.greet(true)
	before, lastFrame := s.Stats(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-failed:
			return err
		case <-s.resampling:
			s.tick(step)
		case <-step.C:
			s.tick(step)
		case <-s.heartbeat.C:
			s.mu.Lock()
			s.framer.backlog.beat(time.Now())
			s.mu.Unlock()
		case now := <-watch.C:
			stats := s.Stats()
			if stats.Frames > before.Frames {
				before, lastFrame = stats, now
				continue
			}
			s.greet(!stats.Passive)
			if stats.Problem == "" && now.Sub(lastFrame) > max(muteAfter, s.options.Timeout) {
				problem := s.explainSilence(stats.Bytes > before.Bytes)
				s.setProblem(problem)
				s.options.Logger.Warn("no frames are coming", zap.String("cause", problem))
			}
		}
	}
}

func (s *Source) tick(step *time.Timer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = time.Now()
	wait := s.framer.tick(s.now)
	if s.paced = wait > 0; s.paced {
		step.Reset(wait)
	}
}

func (s *Source) explainSilence(gotBytes bool) string {
	switch {
	case gotBytes:
		return fmt.Sprintf("bytes arrive but make no frames: source.baud (%d) or source.format (%s) is likely wrong; `horde probe` finds both",
			s.options.Baud, s.options.Format)
	case s.options.Format == Create:
		return "the Create does not answer: press its power button to wake it, and check source.baud (57600 for a Create 1)"
	}
	return "the robot is connected but sends nothing: check that it is on and prints to this port"
}
