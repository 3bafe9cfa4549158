package cli

import (
	"os"
	"runtime/debug"
	"syscall"
)

// abortOnCrash makes a panic or a fatal signal end in SIGABRT. Go would exit with 2, which tells a
// service manager that the config is wrong and a restart of no use.
func abortOnCrash() {
	debug.SetTraceback("crash")
	if os.Getenv("GOTRACEBACK") != "crash" {
		// A core is as large as the horde, and the port stays open until it is written.
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) // a limit can always be lowered
	}
}
