//go:build unix

package main

import (
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"

	"golang.org/x/sys/unix"
)

// endingSignals are those on which Go ends a program. A real fault is still a panic.
var endingSignals = signalsNamed("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGABRT",
	"SIGILL", "SIGTRAP", "SIGBUS", "SIGFPE", "SIGSEGV", "SIGSYS", "SIGSTKFLT", "SIGEMT")

// signalsNamed leaves out those that this system lacks.
func signalsNamed(names ...string) (signals []os.Signal) {
	for _, name := range names {
		if number := unix.SignalNum(name); number != 0 {
			signals = append(signals, number)
		}
	}
	return signals
}

// abortOnCrash makes a panic in any goroutine end in SIGABRT. Go's own exit 2 would say that nothing was written.
func abortOnCrash() {
	// A container's first process cannot die of its own signal, and Go then exits 2 after all.
	if os.Getpid() == 1 {
		if code, ran := runAsChild(); ran {
			os.Exit(code)
		}
	}
	if os.Getenv("GOTRACEBACK") == "" {
		// A core file would hold the release's Secrets.
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
	}
	debug.SetTraceback("crash")
}

// runAsChild runs the same command in a second process, passes signals on, and takes its death for a failure.
func runAsChild() (code int, ran bool) {
	path, err := os.Executable()
	if err != nil {
		return 0, false
	}
	signals := catchSignals()
	child := &exec.Cmd{Path: path, Args: os.Args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if child.Start() != nil {
		return 0, false
	}
	go func() {
		for received := range signals {
			_ = child.Process.Signal(received)
		}
	}()
	if _ = child.Wait(); child.ProcessState.ExitCode() < 0 {
		return exitFailed, true
	}
	return child.ProcessState.ExitCode(), true
}
