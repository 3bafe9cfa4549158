package main_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

// Only the daemon's end can stop this robot.
const foreverForward = echoConfig + "control: {reflexes: [{when: x, send: forward}], stale_after: 1h}"

// children returns the ids of the processes that a daemon has started and not reaped.
func children(t *testing.T, d *harness.Daemon) (pids []int) {
	t.Helper()
	paths, err := filepath.Glob("/proc/[0-9]*/status")
	noError(t, err)
	for _, path := range paths {
		status, _ := os.ReadFile(path) // the process may have ended
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", d.Pid())) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func onlyGuard(t *testing.T, d *harness.Daemon) (pid int) {
	t.Helper()
	pids := children(t, d)
	if len(pids) != 1 {
		t.Fatalf("the daemon's children are %v, want one guard", pids)
	}
	return pids[0]
}

func TestRobotIsStoppedWhenTheDaemonDies(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGSEGV} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			d, port, config := startOnPort(t, foreverForward)
			port.Listen()
			at := port.Hears("forward", 0, "x:1")
			d.Signal(signal)
			at = port.Hears("stop", at, "")
			d.WaitFor("the guard has stopped the robot")
			d.Wait() // which takes the guard's end too, as it shares the log
			if heard := port.Heard(); at != len(heard) {
				t.Errorf("stop was not the last word: %q", heard)
			}

			next := harness.StartDaemon(t, "--source", port.Path(), "--config", config)
			port.Hears("forward", at, "x:1")
			if strings.Contains(next.Log(), "busy") {
				t.Error("the next daemon found the port busy")
			}
		})
	}
}

func TestRobotOnTCPIsStoppedWhenTheDaemonDies(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	defer listener.Close()
	d := harness.StartDaemon(t, "--source", "tcp://"+listener.Addr().String(), "--config", harness.WriteFile(t, "robot.yaml", foreverForward))
	robot, err := listener.Accept()
	noError(t, err)
	defer robot.Close()
	noError(t, robot.SetDeadline(time.Now().Add(harness.Patience)))
	fmt.Fprintln(robot, "x:1")
	var heard []string
	lines := bufio.NewScanner(robot)
	for lines.Scan() {
		heard = append(heard, lines.Text())
		if len(heard) == 1 {
			d.Signal(syscall.SIGKILL)
			fmt.Fprintln(robot, "x:0") // left unread, it would turn the close into a reset
		}
	}
	if !slices.Equal(heard, []string{"forward", "stop"}) {
		t.Errorf("the robot heard %q, then %v", heard, lines.Err())
	}
}

// systemd signals every process of a service, and sends SIGKILL at once only in another KillMode.
func TestGuardOutlastsAServiceManagersSignals(t *testing.T) {
	t.Parallel()
	if mode := unitSetting(t, "KillMode"); !slices.Equal(mode, []string{"control-group"}) {
		t.Errorf("KillMode is %q", mode)
	}
	d, port, _ := startOnPort(t, foreverForward)
	port.Listen()
	at := port.Hears("forward", 0, "x:1")
	guard := onlyGuard(t, d)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGABRT, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT} {
		noError(t, syscall.Kill(guard, signal))
	}
	port.Feed(d, "x:1", 20)
	if onlyGuard(t, d) != guard {
		t.Error("a signal ended the guard")
	}
	d.Signal(syscall.SIGKILL)
	port.Hears("stop", at, "")
}

func TestThereIsOneGuardWhileARobotIsDriven(t *testing.T) {
	t.Parallel()
	watcher, _, _ := startOnPort(t, echoConfig+"control: {predictions: next}")
	if pids := children(t, watcher); pids != nil {
		t.Errorf("a daemon that sends no commands has the children %v", pids)
	}

	d, port, _ := startOnPort(t, foreverForward)
	for range 3 {
		onlyGuard(t, d)
		port.Unplug()
		harness.Eventually(t, "the source to be down", func() bool { return d.Metric("horde_source_up") == 0 })
		if pids := children(t, d); pids != nil {
			t.Fatalf("with no robot the daemon has the children %v", pids)
		}
		port = harness.Plug(t, port.Path())
		d.WaitMetric(1, "horde_source_up")
	}

	noError(t, syscall.Kill(onlyGuard(t, d), syscall.SIGKILL))
	d.WaitFor("The guard is back")
	port.Listen()
	at := port.Hears("forward", 0, "x:1")
	d.Signal(syscall.SIGKILL)
	port.Hears("stop", at, "")
}
