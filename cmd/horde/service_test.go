package main_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/internal/testenv"
)

// unitSetting returns the words of a setting in the systemd unit.
func unitSetting(t *testing.T, key string) []string {
	t.Helper()
	unit, err := os.ReadFile(filepath.Join(testenv.Root(), "deploy", "systemd", "horde.service"))
	noError(t, err)
	var words []string
	for _, match := range regexp.MustCompile(`(?m)^`+key+`=(.*)$`).FindAllStringSubmatch(string(unit), -1) {
		words = append(words, strings.Fields(match[1])...)
	}
	return words
}

func TestServiceRestartsAfterACrashButNotAConfigError(t *testing.T) {
	t.Parallel()
	restarts := func(r harness.Result) bool {
		return slices.Contains(unitSetting(t, "Restart"), "always") &&
			!slices.Contains(unitSetting(t, "RestartPreventExitStatus"), strconv.Itoa(r.Status))
	}
	// The watchdog sends SIGABRT. SIGSEGV is a fatal error, which ends as a panic does.
	for _, signal := range []syscall.Signal{syscall.SIGABRT, syscall.SIGSEGV, syscall.SIGQUIT} {
		d, _, _ := startOnPort(t, echoConfig)
		d.Signal(signal)
		if r := d.Wait(); !restarts(r) || !strings.Contains(r.Stderr, "goroutine ") {
			t.Errorf("%v: no restart or no traceback, with status %d", signal, r.Status)
		}
	}
	if r := harness.Run(t, "run", "--config", harness.WriteFile(t, "bad.yaml", "sensros: [x]")); restarts(r) {
		t.Errorf("a config error, with status %d, would be restarted", r.Status)
	}
}
