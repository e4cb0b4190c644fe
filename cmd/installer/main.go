// Command installer installs and upgrades Kubernetes releases that bring their own admission webhooks.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

func main() {
	abortOnCrash()
	delayFirstCollection()
	// The libraries' logs would break into the progress display; their errors reach us as values.
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	slog.SetDefault(slog.New(slog.DiscardHandler)) // Helm's would quote values too.
	// A reader that goes away, as with "| head", must not kill a pass that has gates to lift.
	signal.Ignore(syscall.SIGPIPE)

	ctx, cancel := context.WithCancelCause(context.Background())
	a, signals := newApp(os.Stdin, os.Stdout, os.Stderr), catchSignals()
	go func() {
		awaitInsistence(signals, cancel)
		// A stderr that nobody reads must not keep the process alive.
		time.AfterFunc(time.Second, func() { os.Exit(exitFailed) })
		a.abandon()
		os.Exit(exitFailed)
	}()
	os.Exit(a.execute(ctx, os.Args[1:]))
}

// delayFirstCollection lets the heap grow to 64 MiB, not 4, before it is first collected.
// Most runs end before that, and would spend a quarter of their time on it.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(1600)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
