package harness

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A Port is a robot's end of a pseudo-terminal, on which a test plays the robot.
type Port struct {
	t             testing.TB
	link          string
	robot, device *os.File
	heard         output
	unplugged     bool
}

// Plug makes a serial device appear at the path link. Nothing reads what the daemon writes to it
// until Listen is called.
func Plug(t testing.TB, link string) *Port {
	t.Helper()
	robot, device, err := pty.Open()
	if err == nil {
		robot, err = interruptible(robot)
	}
	if err == nil {
		_, err = term.MakeRaw(int(device.Fd()))
	}
	if err == nil {
		err = os.Symlink(device.Name(), link)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := &Port{t: t, link: link, robot: robot, device: device}
	t.Cleanup(p.Unplug)
	return p
}

// interruptible replaces a file with a copy that can be closed under a reader or writer.
func interruptible(file *os.File) (*os.File, error) {
	defer file.Close()
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), file.Name()), err
}

// Unplug makes the device vanish. The link goes first, as another terminal may take the device's name.
func (p *Port) Unplug() {
	if p.unplugged {
		return
	}
	if err := os.Remove(p.link); err != nil {
		p.t.Error(err)
	}
	p.robot.Close()
	p.device.Close()
	p.unplugged = true
}

// Path returns the name by which the daemon opens the port.
func (p *Port) Path() string { return p.link }

// Device returns a descriptor of the daemon's end.
func (p *Port) Device() int { return int(p.device.Fd()) }

// Read takes what the daemon writes, in place of Listen.
func (p *Port) Read(b []byte) (int, error) { return p.robot.Read(b) }

// Stream sends what next returns, every 10 ms until the port is unplugged.
func (p *Port) Stream(next func() string) {
	go func() {
		for range time.Tick(10 * time.Millisecond) {
			if _, err := p.robot.WriteString(next()); err != nil {
				return
			}
		}
	}()
}

// Say sends a line some times.
func (p *Port) Say(line string, times int) {
	p.t.Helper()
	if _, err := p.robot.WriteString(strings.Repeat(line+"\n", times)); err != nil {
		p.t.Fatal(err)
	}
}

// Feed sends a line again and again, until the daemon has taken that many more steps.
func (p *Port) Feed(d *Daemon, line string, steps int) {
	p.t.Helper()
	goal := d.Metric("horde_steps_total") + float64(steps)
	Eventually(p.t, "steps on "+line, func() bool {
		if d.Metric("horde_source_up") == 1 {
			p.Say(line, min(steps, 200))
		}
		return d.Metric("horde_steps_total") >= goal
	})
}

// Listen starts to collect what the daemon writes.
func (p *Port) Listen() {
	go io.Copy(&p.heard, p.robot) //nolint:errcheck // it ends when the port is unplugged
}

// Heard returns the whole lines that the daemon has written.
func (p *Port) Heard() []string {
	lines := strings.Split(p.heard.String(), "\n")
	return lines[:len(lines)-1]
}

// Hears waits until the daemon has written a line, after the first from lines, and returns the number
// of lines up to and including it. Meanwhile it keeps sending say, unless that is empty.
func (p *Port) Hears(line string, from int, say string) (through int) {
	p.t.Helper()
	Eventually(p.t, "the robot to hear "+line, func() bool {
		through = from + 1 + slices.Index(p.Heard()[from:], line)
		if through == from && say != "" {
			p.Say(say, 1)
		}
		return through > from
	})
	return through
}
