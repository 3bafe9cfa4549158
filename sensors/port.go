package sensors

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
	"time"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
)

// A Port is an open serial line, 8N1 with no flow control.
//
// The serial library sets the line up and holds it exclusively, but the bytes go through a second
// descriptor in Go's poller. The library's own Write cannot be interrupted, and after Close it goes to
// whichever file has the descriptor's number by then.
type Port struct {
	file *os.File
	line serial.Port
	baud int
}

// OpenPort opens a serial device and discards what was waiting in it. Its errors name the fix.
func OpenPort(path string, baud int) (*Port, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeCharDevice == 0 {
		return nil, fmt.Errorf("%s is not a serial port; to learn from a log, use `horde replay`", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, explainOpen(path, err)
	}
	p := &Port{file: file, baud: baud}
	// Exclusive mode does not hold against root, so a second horde is kept out by a lock.
	if err = p.control(func(fd int) error { return unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) }); errors.Is(err, unix.EWOULDBLOCK) {
		file.Close()
		return nil, explainOpen(path, unix.EBUSY)
	}
	if p.line, err = serial.Open(path, &serial.Mode{BaudRate: baud}); err != nil {
		file.Close()
		return nil, fmt.Errorf("cannot set %s up as a serial port at %d baud: %w", path, baud, err)
	}
	if err := p.line.ResetInputBuffer(); err != nil {
		p.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func explainOpen(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist: plug the robot in, or find its port with `horde ports`", path)
	case errors.Is(err, fs.ErrPermission):
		group := groupOf(path)
		return fmt.Errorf("no permission to open %s: join the %s group with `sudo usermod -aG %s $USER`, then log in again", path, group, group)
	case errors.Is(err, unix.EBUSY):
		return fmt.Errorf("%s is busy: close the serial monitor or other horde that has it open (`fuser -v %s` names it)", path, path)
	}
	return err
}

// groupOf names the group that may use a device: dialout on Debian, but uucp on Arch.
func groupOf(path string) string {
	if info, err := os.Stat(path); err == nil {
		gid := info.Sys().(*syscall.Stat_t).Gid
		if group, err := user.LookupGroupId(strconv.Itoa(int(gid))); err == nil && gid != 0 {
			return group.Name
		}
	}
	return "dialout"
}

func (p *Port) Read(b []byte) (int, error) { return p.file.Read(b) }

// Write first lets the driver's buffer run nearly empty. It holds seconds' worth of bytes at a low
// baud, and a stop command would have to wait behind them.
func (p *Port) Write(b []byte) (int, error) {
	const slack = 20 * time.Millisecond
	for p.backlog() > slack {
		time.Sleep(slack / 4)
	}
	return p.file.Write(b)
}

// backlog is how long the bytes written so far still need to leave. It is 0 once the port is closed.
func (p *Port) backlog() time.Duration {
	var bytes int
	err := p.control(func(fd int) (err error) {
		bytes, err = unix.IoctlGetInt(fd, unix.TIOCOUTQ)
		return err
	})
	if err != nil {
		return 0
	}
	const bitsPerByte = 10 // with the start and stop bits
	return time.Duration(bytes) * bitsPerByte * time.Second / time.Duration(p.baud)
}

// SyscallConn implements syscall.Conn.
func (p *Port) SyscallConn() (syscall.RawConn, error) { return p.file.SyscallConn() }

func (p *Port) control(use func(fd int) error) error {
	raw, err := p.file.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	if err := raw.Control(func(fd uintptr) { useErr = use(int(fd)) }); err != nil {
		return err
	}
	return useErr
}

// SetBaud changes the speed without reopening the port, which would reset an Arduino. It must not be
// called during a Write.
func (p *Port) SetBaud(baud int) error {
	if err := p.line.SetMode(&serial.Mode{BaudRate: baud}); err != nil {
		return err
	}
	p.baud = baud
	return p.line.ResetInputBuffer()
}

// Close ends a blocked Read or Write. It gives written bytes a moment to leave and then discards them,
// or the kernel would wait half a minute for a device that does not read.
func (p *Port) Close() error {
	for deadline := time.Now().Add(100 * time.Millisecond); p.backlog() > 0; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = p.line.ResetOutputBuffer() // at worst the close is slow
			break
		}
	}
	// The lock goes last, so that the next holder does not find the line still exclusive.
	return errors.Join(p.line.Close(), p.file.Close())
}
