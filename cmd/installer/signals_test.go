//go:build unix

package main_test

import (
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/staged-installer/installer/e2e/binary"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// exemptRun is an upgrade that has written under an exemption, and waits for a webhook that stays down.
type exemptRun struct {
	*exec.Cmd
	stderr strings.Builder
	// frozen makes the API server answer no more requests.
	frozen atomic.Bool
}

func (r *release) startExemptRun() *exemptRun {
	// Under nohup the installer would inherit that hang-ups are ignored. A handler is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	r.Server.Down()
	run := &exemptRun{}
	config := r.Proxy(r.Connection, func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		if run.frozen.Load() {
			<-r.Context().Done()
			return
		}
		next.ServeHTTP(w, request)
	})
	run.Cmd = r.Command(r.Context(), "apply"+binary.V2, r.Connect(config))
	run.Stderr = &run.stderr
	r.Check(run.Start())
	r.Eventually("it has written under an exemption", func() bool { return r.Shows().Colour == "green" })
	return run
}

func (r *release) wantFailure(run *exemptRun) {
	r.Helper()
	_ = run.Wait()
	r.Log(run.stderr.String())
	r.WantEqual("the exit code", run.ProcessState.ExitCode(), 1)
}

func TestEverySignalLiftsExemptions(t *testing.T) {
	t.Parallel()
	for name, ending := range map[string]os.Signal{"hup": syscall.SIGHUP, "quit": syscall.SIGQUIT, "segv": syscall.SIGSEGV} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRelease(t, "signal-"+name)
			r.Exits(0, "apply"+binary.V1)
			run := r.startExemptRun()
			r.Check(run.Process.Signal(ending))
			r.wantFailure(run)
			r.WantArmed()
		})
	}
}

func TestSecondSignalPrintsTheCommandThatLifts(t *testing.T) {
	t.Parallel()
	r := newRelease(t, "signal-twice")
	r.Exits(0, "apply"+binary.V1)
	run := r.startExemptRun()
	run.frozen.Store(true)
	go func() { r.Eventually("it has ended", func() bool { return run.Process.Signal(os.Interrupt) != nil }) }()
	r.wantFailure(run)

	command := regexp.MustCompile(`kubectl patch ValidatingWebhookConfiguration\S+ signal-twice -p '(.*)'\n`)
	printed := command.FindStringSubmatch(run.stderr.String())
	if printed == nil {
		t.Fatal("it printed no command")
	}
	r.Check(r.Client.Patch(r.Context(), r.Configuration(), client.RawPatch(types.StrategicMergePatchType, []byte(printed[1]))))
	r.WantArmed()
}
