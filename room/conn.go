package room

import (
	"bytes"
	"io"

	"github.com/horde/horde/internal/simline"
)

// NewConn puts a new robot on the wire. Read gives frames as text lines, and Write passes each complete
// line to Robot.Command. One goroutine may read while others write or close.
func NewConn(options Options) io.ReadWriteCloser {
	pace := simline.Pace{Rate: options.Rate, Steps: options.Steps, LockStep: options.LockStep}
	return simline.NewConn(&wired{robot: New(options)}, pace)
}

// wired is a Robot as its line sees it.
type wired struct {
	robot    *Robot
	answered bool // predictions have come since the last frame
}

func (w *wired) AppendStep(dst []byte) []byte {
	w.answered = false
	return w.robot.Step().AppendLine(dst)
}

// Hear takes predictions as the end of the daemon's answer to a frame, since they follow any command.
func (w *wired) Hear(line []byte) {
	if bytes.ContainsRune(line, ':') {
		w.answered = true
		return
	}
	w.robot.Command(string(line))
}

func (w *wired) Prompted() bool { return w.answered }
