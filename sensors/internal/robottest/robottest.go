// Package robottest has stand-ins for robots, for the tests of sources and probes.
package robottest

import (
	"bufio"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Plug makes a pseudo-terminal appear at link, and returns the robot's end. Closing that unplugs it.
func Plug(t testing.TB, link string) *os.File {
	t.Helper()
	master, slave, err := pty.Open()
	check(t, err)
	defer master.Close()
	_, err = term.MakeRaw(int(slave.Fd())) // or it would echo
	check(t, err)
	// A copy that does not block can be closed under a reader.
	fd, err := unix.Dup(int(master.Fd()))
	check(t, err)
	check(t, unix.SetNonblock(fd, true))
	robot := os.NewFile(uintptr(fd), "robot")
	check(t, os.Symlink(slave.Name(), link+".new"))
	check(t, os.Rename(link+".new", link))
	held.Store(robot, slave) // with no one on the other end, the robot's reads would fail
	t.Cleanup(func() { Unplug(robot, link) })
	return robot
}

var held sync.Map

// Unplug makes a port vanish.
func Unplug(robot *os.File, link string) {
	if slave, ok := held.LoadAndDelete(robot); ok {
		os.Remove(link)
		robot.Close()
		slave.(*os.File).Close()
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A Create emulates the Open Interface, with a packet table of its own.
type Create struct {
	Every  time.Duration // between frames
	Deaf   int           // start commands to ignore, as on the dock
	Damage float64       // the chance that a frame has a byte dropped or changed
	Frames int           // to send, if not 0

	mu    sync.Mutex
	state CreateState
}

// CreateState is what the robot has been told and has done.
type CreateState struct {
	Mode        string // "", "passive" or "safe"
	Left, Right int
	Packets     []byte // that it streams
	Damaged     []bool // by frame sent
}

// State returns the present state.
func (c *Create) State() CreateState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// Packet returns the value of a packet in the nth frame. The left encoder, 43, counts the frames.
func Packet(id byte, n int) []byte {
	switch {
	case id == 43:
		return binary.BigEndian.AppendUint16(nil, uint16(n))
	case id == 23:
		return binary.BigEndian.AppendUint16(nil, uint16(-n*7%2000))
	case id >= 28 && id <= 31, id >= 46 && id <= 51, id == 44:
		return binary.BigEndian.AppendUint16(nil, uint16(n*int(id)%4096))
	case id == 7:
		return []byte{byte(n / 3 % 4)}
	}
	return []byte{byte(n % 2)}
}

// Run obeys and streams until the line fails.
func (c *Create) Run(line io.ReadWriter) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.obey(bufio.NewReader(line))
	}()
	random := rand.New(rand.NewPCG(5, 19))
	tick := time.NewTicker(c.Every)
	defer tick.Stop()
	for {
		select {
		case <-done:
			return
		case <-tick.C:
			// A tick is coarser than the fastest tests ask for.
			for range max(1, time.Millisecond/c.Every) {
				_, _ = line.Write(c.frame(random)) // obey notices a failed line
			}
		}
	}
}

func (c *Create) frame(random *rand.Rand) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := len(c.state.Damaged)
	if c.state.Packets == nil || c.Frames > 0 && n == c.Frames {
		return nil
	}
	frame := []byte{19, 0}
	for _, id := range c.state.Packets {
		data := Packet(id, n)
		if id == 35 {
			data = []byte{map[string]byte{"passive": 1, "safe": 2}[c.state.Mode]}
		}
		frame = append(append(frame, id), data...)
	}
	frame[1] = byte(len(frame) - 2)
	var sum byte
	for _, b := range frame {
		sum += b
	}
	frame = append(frame, -sum)

	damaged := random.Float64() < c.Damage && n != c.Frames-1
	c.state.Damaged = append(c.state.Damaged, damaged)
	if at := random.IntN(len(frame)); damaged {
		if random.IntN(2) == 0 {
			return append(frame[:at], frame[at+1:]...)
		}
		frame[at] += byte(1 + random.IntN(255))
	}
	return frame
}

func (c *Create) obey(in *bufio.Reader) {
	take := func(n byte) []byte {
		p := make([]byte, n)
		_, _ = io.ReadFull(in, p) // the next opcode meets the error again
		return p
	}
	for {
		opcode, err := in.ReadByte()
		if err != nil {
			return
		}
		var data []byte
		switch opcode {
		case 145:
			data = take(4)
		case 148:
			data = take(take(1)[0])
		case 150:
			data = take(1)
		}
		c.mu.Lock()
		switch s := &c.state; {
		case opcode == 128 && c.Deaf > 0:
			c.Deaf--
		case opcode == 128:
			s.Mode = "passive"
		case s.Mode == "":
		case opcode == 131:
			s.Mode = "safe"
		case opcode == 145 && s.Mode == "safe":
			s.Right, s.Left = int(int16(binary.BigEndian.Uint16(data))), int(int16(binary.BigEndian.Uint16(data[2:])))
		case opcode == 148:
			s.Packets = data
		case opcode == 150 && data[0] == 0:
			s.Packets = nil
		}
		c.mu.Unlock()
	}
}
