package main_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

func TestFailedWriteReconnects(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, echoConfig+"control: {resume: go}")
	port.Listen()
	port.Hears("stop", port.Hears("go", 0, "x:1"), "")

	// The null line discipline fails the repeated stop. With the robot silent, no read notices.
	const usual, null = 0, 27
	if err := unix.IoctlSetPointerInt(port.Device(), unix.TIOCSETD, null); err != nil {
		t.Skip("this kernel has no null line discipline: ", err)
	}
	d.WaitMetric(d.Metric("horde_control_unwritten_total")+1, "horde_control_unwritten_total")
	noError(t, unix.IoctlSetPointerInt(port.Device(), unix.TIOCSETD, usual))

	at := port.Hears("stop", len(port.Heard()), "")
	port.Hears("go", at, "x:1")
	d.WaitFor("source is down")
}

// The return is quicker than stale_after, so nothing else would tell the robot what holds.
func TestCommandsBeginAgainOnANewConnection(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, echoConfig+"control: {resume: go, stale_after: 1h}")
	port.Listen()
	port.Hears("go", 0, "x:1")
	port.Unplug()
	port = harness.Plug(t, port.Path())
	port.Listen()
	d.WaitMetric(1, "horde_source_reconnects_total")
	port.Hears("go", port.Hears("stop", 0, "x:1"), "x:1")
}
