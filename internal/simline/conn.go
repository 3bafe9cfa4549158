// Package simline is the serial line of a simulated robot: paced frames out, lines of commands in, and
// the sim:// URL that describes it.
package simline

import (
	"io"
	"sync"
	"time"
)

const (
	batchFrames = 256 // the most frames made at once

	// MaxCommandLine is the length beyond which a line is ignored.
	MaxCommandLine = 4096

	// A reader that falls further behind than this finds the robot waiting, not a flood of frames.
	maxBacklog = time.Second

	// Patience is how long a robot in lock step waits for its controller. It then makes a frame anyway,
	// so that a controller that waits for one is not stuck.
	Patience = 100 * time.Millisecond
)

// A Robot is what a Conn puts on the wire. The Conn makes one call at a time.
type Robot interface {
	// AppendStep takes a step, and appends its frame as a line.
	AppendStep(dst []byte) []byte
	// Hear takes a line from the controller, without its ending.
	Hear(line []byte)
	// Prompted reports whether the controller has asked for the next step. It matters only in lock step.
	Prompted() bool
}

// Pace says when frames are made.
type Pace struct {
	Rate     float64 // frames a second; 0 is as fast as they are read
	Steps    uint64  // frames after which the wire ends; 0 is never
	LockStep bool    // in place of Rate, a frame whenever the robot is prompted
}

// A Conn is a robot on the wire. Read gives frames as text lines and Write takes lines of commands.
// One goroutine may read while others call the other methods.
type Conn struct {
	pace    Pace
	closed  chan struct{}
	close   func()
	written chan struct{}

	mu      sync.Mutex
	robot   Robot
	partial []byte // of a command line

	// These belong to the reader.
	timer  *time.Timer
	due    time.Time // of the next frame
	buffer []byte
	unread []byte
	made   uint64
}

// NewConn puts a robot on the wire. Its clock starts at the first Read.
func NewConn(robot Robot, pace Pace) *Conn {
	c := &Conn{
		pace:    pace,
		robot:   robot,
		closed:  make(chan struct{}),
		written: make(chan struct{}, 1),
		timer:   time.NewTimer(0),
	}
	c.close = sync.OnceFunc(func() { close(c.closed) })
	return c
}

// Read waits until a frame is due. It returns io.EOF after Pace.Steps frames, and io.ErrClosedPipe after Close.
func (c *Conn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 && !c.isClosed() {
		if c.pace.Steps > 0 && c.made == c.pace.Steps {
			return 0, io.EOF
		}
		c.makeFrames(c.awaitFrames())
	}
	if c.isClosed() {
		return 0, io.ErrClosedPipe
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// awaitFrames waits until frames are due, and returns how many.
func (c *Conn) awaitFrames() int {
	switch {
	case c.pace.LockStep:
		if c.made > 0 {
			c.awaitPrompt()
		}
		return 1
	case c.pace.Rate > 0:
		return c.awaitClock()
	}
	return batchFrames
}

func (c *Conn) awaitClock() int {
	period := time.Duration(float64(time.Second) / c.pace.Rate)
	now := time.Now()
	if c.due.Before(now.Add(-maxBacklog)) {
		c.due = now
	}
	c.timer.Reset(time.Until(c.due))
	select {
	case <-c.timer.C:
	case <-c.closed:
		return 0
	}
	frames := int(min(1+max(0, time.Since(c.due))/period, batchFrames))
	c.due = c.due.Add(time.Duration(frames) * period)
	return frames
}

func (c *Conn) awaitPrompt() {
	c.timer.Reset(Patience)
	for !c.prompted() {
		select {
		case <-c.written:
		case <-c.timer.C:
			return
		case <-c.closed:
			return
		}
	}
}

func (c *Conn) prompted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.robot.Prompted()
}

func (c *Conn) makeFrames(n int) {
	if c.pace.Steps > 0 {
		n = int(min(uint64(n), c.pace.Steps-c.made))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffer = c.buffer[:0]
	for range n {
		c.buffer = c.robot.AppendStep(c.buffer)
	}
	c.unread = c.buffer
	c.made += uint64(n)
}

// Write passes each complete line to Robot.Hear. It never blocks.
func (c *Conn) Write(p []byte) (int, error) {
	if c.isClosed() {
		return 0, io.ErrClosedPipe
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range p {
		switch {
		case b == '\n' || b == '\r':
			if len(c.partial) <= MaxCommandLine {
				c.robot.Hear(c.partial)
			}
			c.partial = c.partial[:0]
		case len(c.partial) <= MaxCommandLine:
			c.partial = append(c.partial, b)
		}
	}
	select {
	case c.written <- struct{}{}:
	default:
	}
	return len(p), nil
}

// Close ends the connection and releases a Read that waits.
func (c *Conn) Close() error {
	c.close()
	return nil
}

func (c *Conn) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

// Between calls f between two steps, when it is safe to touch the robot.
func (c *Conn) Between(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}
