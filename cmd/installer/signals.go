package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/report"
)

var errInterrupted = errors.New("interrupted")

// echo is how soon a signal counts as the first one again. timeout(1) signals both its child and the child's group.
const echo = 100 * time.Millisecond

// catchSignals takes over every signal that would end the process.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, slices.DeleteFunc(slices.Clone(endingSignals), func(ending os.Signal) bool {
		return ending == syscall.SIGHUP && signal.Ignored(ending) // That is what nohup asks for.
	})...)
	return signals
}

// awaitInsistence calls stop at the first signal, and returns once someone has sent another.
func awaitInsistence(signals <-chan os.Signal, stop func(error)) {
	<-signals
	first := time.Now()
	stop(errInterrupted)
	for next := range signals {
		// A terminal that closes sends several hang-ups, and nobody is there to read what is left.
		if next != syscall.SIGHUP && time.Since(first) > echo {
			return
		}
	}
}

// abandon tells what a run leaves behind that may not clean up. It sends no request, since one may be what hangs.
func (a *app) abandon() {
	// The progress display would erase what follows.
	a.err.Silence()
	last := report.NewPrinter(a.stderr, a.redactor)
	last.Error(errors.New("interrupted twice, so the clean-up is cut short; the same command finishes the job"))
	var connection []string
	for _, flag := range []struct{ name, value string }{
		{"kubeconfig", *a.connection.KubeConfig}, {"context", *a.connection.Context}, {"cluster", *a.connection.ClusterName},
	} {
		if flag.value != "" {
			connection = append(connection, fmt.Sprintf("--%s=%s", flag.name, flag.value))
		}
	}
	last.Findings(check.ExemptionsLeft(a.passes.Exempted(), connection))
}
