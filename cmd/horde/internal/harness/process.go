package harness

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// A Process is a running program. It is killed when the test ends, and its log is shown if the test
// failed.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// A Result is what a finished program left.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 if a signal killed it
}

// Command prepares a horde command whose default state directory is a temporary one.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Binary(t), args...)
	home := t.TempDir()
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_STATE_HOME="+home, "STATE_DIRECTORY=", "NOTIFY_SOCKET=", "WATCHDOG_USEC=")
	return cmd
}

// Run runs horde to its end.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Start(t, args...).Wait()
}

// Start starts horde.
func Start(t testing.TB, args ...string) *Process {
	t.Helper()
	return StartCommand(t, Command(t, args...))
}

// StartCommand starts any program.
func StartCommand(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended already
		<-p.exited
		if strings.Contains(p.Log(), "WARNING: DATA RACE") {
			t.Error("data race")
		}
		if t.Failed() {
			log := p.Log()
			t.Logf("end of the log of %s:\n%s", cmd, log[max(0, len(log)-8000):])
		}
	})
	return p
}

// Log returns all that the process has written to stderr so far.
func (p *Process) Log() string { return p.stderr.String() }

// Output returns all that the process has written to stdout so far.
func (p *Process) Output() string { return p.stdout.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// WaitFor waits until stdout or stderr matches a regular expression, and returns the submatches.
func (p *Process) WaitFor(pattern string) (match []string) {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	Eventually(p.t, "output matching "+pattern, func() bool {
		exited := p.Exited()
		match = re.FindStringSubmatch(p.Output() + p.Log())
		if match == nil && exited {
			p.t.Fatalf("ended with %s before printing %s", p.cmd.ProcessState, pattern)
		}
		return match != nil
	})
	return match
}

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Suspend sends SIGSTOP, and waits until that has taken effect.
func (p *Process) Suspend() {
	p.t.Helper()
	p.Signal(syscall.SIGSTOP)
	if _, err := syscall.Wait4(p.Pid(), nil, syscall.WUNTRACED, nil); err != nil {
		p.t.Fatal(err)
	}
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	Eventually(p.t, "the process to end", p.Exited)
	return Result{Stdout: p.Output(), Stderr: p.Log(), Status: p.cmd.ProcessState.ExitCode()}
}

// Stop sends SIGTERM, and fails the test unless the process then ends with status 0.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if status := p.Wait().Status; status != 0 {
		p.t.Fatalf("exit status %d after SIGTERM", status)
	}
}

// output is a buffer that can be read while a process writes to it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
