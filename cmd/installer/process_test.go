//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestResultsThatCannotBeWrittenAreAFailure(t *testing.T) {
	const release = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a.test/a}]}}"
	for line, want := range map[string]int{
		"version": 1, "version -o json": 1, "--help": 1, "completion bash": 1, "render -f -": 1, "render -f - -o json": 1,
		"images -f -": 1, "doctor --offline -f - -o json": 1, "render -f missing -o json": 2,
	} {
		var stderr strings.Builder
		code := newApp(strings.NewReader(release), fullDisk{}, &stderr).execute(t.Context(), strings.Fields(line))
		if code != want || (want == 1 && strings.Count(stderr.String(), "no space left") != 1) {
			t.Errorf("%s: exit code %d, want %d, after:\n%s", line, code, want, &stderr)
		}
	}
}

func TestPanicDoesNotExitAsBadInput(t *testing.T) {
	const role = "PANIC_TEST_ROLE"
	switch os.Getenv(role) {
	case "first process":
		t.Setenv(role, "plain")
		code, _ := runAsChild()
		os.Exit(code)
	case "plain":
		abortOnCrash()
		go panic("on purpose")
		select {}
	}
	for name, want := range map[string]int{"plain": -1, "first process": exitFailed} {
		command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		command.Env = []string{role + "=" + name}
		output, _ := command.CombinedOutput()
		if code := command.ProcessState.ExitCode(); code != want || !strings.Contains(string(output), "panic: on purpose") {
			t.Errorf("%s: exit code %d, want %d, after:\n%.500s", name, code, want, output)
		}
	}
}

func TestOnlyADeliberateSecondSignalCutsTheCleanUpShort(t *testing.T) {
	for _, test := range []struct {
		second  os.Signal
		after   time.Duration
		insists bool
	}{{os.Interrupt, time.Second, true}, {syscall.SIGTERM, time.Millisecond, false}, {syscall.SIGHUP, time.Second, false}} {
		synctest.Test(t, func(t *testing.T) {
			signals, happened := make(chan os.Signal, 2), make(chan string, 2)
			defer close(signals)
			go func() {
				awaitInsistence(signals, func(error) { happened <- "stopped" })
				happened <- "left"
			}()
			signals <- syscall.SIGTERM
			time.Sleep(test.after)
			signals <- test.second
			if synctest.Wait(); <-happened != "stopped" || (len(happened) == 1) != test.insists {
				t.Errorf("%s after %s: insisting is not %t", test.second, test.after, test.insists)
			}
		})
	}
}
