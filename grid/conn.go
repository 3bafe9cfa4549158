package grid

import (
	"time"

	"github.com/horde/horde/internal/simline"
)

// A Conn is a robot on the wire. Read gives frames as text lines and Write takes lines of commands.
// One goroutine may read while others call the other methods.
type Conn struct {
	line  *simline.Conn
	robot *Robot
}

// Open connects to the robot that a URL describes; see ParseURL.
func Open(rawURL string, period time.Duration) (*Conn, error) {
	w, options, err := ParseURL(rawURL, period)
	if err != nil {
		return nil, err
	}
	return NewConn(w, options)
}

// NewConn puts a new robot on the wire. Its clock starts at the first Read. An unpaced robot with no walk
// makes a frame for each command.
func NewConn(w *World, options Options) (*Conn, error) {
	robot, err := NewRobot(w, options)
	if err != nil {
		return nil, err
	}
	pace := simline.Pace{Rate: options.Rate, Steps: options.Steps, LockStep: options.Rate == 0 && options.Walk == None}
	return &Conn{line: simline.NewConn(wired{robot}, pace), robot: robot}, nil
}

// Read waits until a frame is due. It returns io.EOF after Options.Steps frames, and io.ErrClosedPipe after Close.
func (c *Conn) Read(p []byte) (int, error) { return c.line.Read(p) }

// Write passes each complete line to Robot.Command. It never blocks.
func (c *Conn) Write(p []byte) (int, error) { return c.line.Write(p) }

// Close ends the connection and releases a Read that waits.
func (c *Conn) Close() error { return c.line.Close() }

// World returns the world as it is now, with any wall that has moved.
func (c *Conn) World() (w *World) {
	c.line.Between(func() { w = c.robot.World() })
	return w
}

// Break makes a fault happen before the next frame that is made, whatever its After.
func (c *Conn) Break(f Fault) (err error) {
	c.line.Between(func() { err = c.robot.Break(f) })
	return err
}

// wired is a Robot as its line sees it.
type wired struct{ robot *Robot }

func (w wired) AppendStep(dst []byte) []byte { return w.robot.Step().AppendLine(dst) }
func (w wired) Hear(line []byte)             { w.robot.Command(line) }
func (w wired) Prompted() bool               { return len(w.robot.commands) > 0 }
