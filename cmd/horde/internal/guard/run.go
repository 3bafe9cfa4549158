package guard

import (
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"
)

const (
	lineFD = 3 // the first after stderr
	// patience bounds the wait for a blocked line, which a restarted daemon finds busy meanwhile.
	patience = 500 * time.Millisecond
)

// Run is the guard process. It waits for the daemon to die, then sends the farewell, given in hex.
func Run(farewell string, log *zap.Logger) error {
	message, err := hex.DecodeString(farewell)
	if err != nil {
		return err
	}
	// A service manager signals all of a service's processes, and then waits for them.
	signal.Ignore(unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT, unix.SIGABRT, unix.SIGPIPE)
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin) // an error is an end too

	if err := sendLast(message); err != nil {
		return fmt.Errorf("the daemon has died, and the robot could not be stopped: %w", err)
	}
	log.Warn("The daemon has died; the guard has stopped the robot")
	return nil
}

// sendLast writes to the line and lets go of it. Each step after the write applies to one kind of line
// and fails on the other.
func sendLast(message []byte) error {
	line := os.NewFile(lineFD, "the robot's line")
	defer line.Close()
	_ = line.SetDeadline(time.Now().Add(patience)) // a line that takes none cannot block
	_, err := line.Write(message)

	// A terminal stays exclusive for as long as anyone has it open.
	_ = unix.IoctlSetInt(lineFD, unix.TIOCNXCL, 0)
	// Closing a socket with unread input resets it, and the peer may then drop the message.
	if unix.Shutdown(lineFD, unix.SHUT_WR) == nil {
		_, _ = io.Copy(io.Discard, line)
	}
	return err
}
