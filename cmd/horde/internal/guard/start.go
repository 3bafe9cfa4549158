// Package guard stops a robot whose daemon has died, however it died.
//
// A guard is a second process of the same binary. It shares one connection with the daemon, and waits
// for the end of a pipe that only the daemon holds open. This file is the daemon's side.
package guard

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"
)

// startLimit bounds how long a connection waits for its guard.
const startLimit = 30 * time.Second

// A Starter starts guards.
type Starter struct {
	Args []string // that make this binary call Run with one more argument
	Log  *zap.Logger
}

// Guard keeps a guard on conn until dismiss is called. It returns once the first is ready, or has
// failed to start.
func (s Starter) Guard(conn syscall.Conn, farewell []byte) (dismiss func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	guard, err := s.start(ctx, conn, farewell)
	go func() {
		defer close(done)
		for retry := 100 * time.Millisecond; ; retry = min(2*retry, time.Minute) {
			if err == nil {
				err = guard.Wait()
			}
			if ctx.Err() != nil {
				return
			}
			s.Log.Error("There is no guard to stop the robot if the daemon dies; starting another", zap.Error(err))
			select {
			case <-ctx.Done():
				return
			case <-time.After(retry):
			}
			guard, err = s.start(ctx, conn, farewell)
			if err == nil {
				s.Log.Info("The guard is back")
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// start returns a guard that is ready. The end of ctx kills it before it can send anything.
func (s Starter) start(ctx context.Context, conn syscall.Conn, farewell []byte) (*exec.Cmd, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	line, err := duplicate(conn)
	if err != nil {
		return nil, err
	}
	defer line.Close()

	cmd := exec.CommandContext(ctx, path, append(slices.Clone(s.Args), hex.EncodeToString(farewell))...)
	cmd.Args[0], cmd.Stderr, cmd.ExtraFiles = os.Args[0], os.Stderr, []*os.File{line}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a kill of the daemon's group
	if _, err := cmd.StdinPipe(); err != nil {           // cmd holds it open until Wait
		return nil, err
	}
	ready, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	hung := time.AfterFunc(startLimit, func() { _ = cmd.Process.Kill() }) // it may have ended already
	defer hung.Stop()
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		return nil, fmt.Errorf("the guard did not start: %w", errors.Join(err, cmd.Wait()))
	}
	return cmd, nil
}

// executable prefers the name that still means this binary after an upgrade has replaced the file.
func executable() (string, error) {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil {
		return running, nil
	}
	return os.Executable()
}

// duplicate returns a file that can be passed on without putting conn in blocking mode.
func duplicate(conn syscall.Conn) (*os.File, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	var copyErr error
	err = raw.Control(func(fd uintptr) { copied, copyErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err := errors.Join(err, copyErr); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "the robot's line"), nil
}
