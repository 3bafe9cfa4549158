package main_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

func TestSimSendsTheSameBytesToAPortAndToStdout(t *testing.T) {
	for _, world := range []string{"cross", "room"} {
		t.Run(world, func(t *testing.T) { comparePortWithStdout(t, world) })
	}
}

func comparePortWithStdout(t *testing.T, world string) {
	log := harness.Run(t, "sim", "--world", world, "--seed", "5", "--steps", "100", "--stdout")
	if log.Status != 0 || strings.Count(log.Stdout, "\n") != 100 {
		t.Fatalf("%+v", log)
	}

	link := filepath.Join(t.TempDir(), "robot")
	sim := harness.Start(t, "sim", "--world", world, "--seed", "5", "--rate", "0", "--link", link)
	harness.Eventually(t, "the port's path", func() bool { return sim.Output() == link+"\n" })
	port, err := os.OpenFile(link, os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer port.Close()
	lines := bufio.NewReader(port)
	for want := range strings.Lines(log.Stdout) {
		if got, err := lines.ReadString('\n'); got != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}

	sim.Signal(syscall.SIGTERM)
	if result := sim.Wait(); result.Status != 0 {
		t.Errorf("%+v", result)
	}
	if _, err := os.Lstat(link); err == nil {
		t.Error("the link is still there")
	}
}
