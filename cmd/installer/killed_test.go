package main

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/webhook"
)

// asInstaller is the variable that makes the test binary act as the installer.
const asInstaller = "TEST_AS_INSTALLER"

// killBefore runs a command as a process, which gets SIGKILL in place of the first write that matches.
func (s *guarded) killBefore(line string, matches func(*http.Request) bool) {
	s.Helper()
	program, err := os.Executable()
	s.Check(err)
	command := exec.CommandContext(s.Context(), program, strings.Fields(line)...)
	started := make(chan struct{})
	proxy := s.Proxy(s.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if <-started; apiserver.IsWrite(r) && matches(r) {
			_ = command.Process.Kill()
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	})
	var output strings.Builder
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), asInstaller+"=1", "KUBECONFIG="+s.Kubeconfig(proxy)), &output, &output
	s.Check(command.Start())
	close(started)
	if err := command.Wait(); command.ProcessState.Exited() {
		s.Fatalf("installer %s was not killed: %v\n%s", line, err, &output)
	}
	// This spares the next run the wait for the lock to expire.
	s.Check(s.Client.DeleteAllOf(s.Context(), &coordinationv1.Lease{}, client.InNamespace(s.Name)))
}

func (s *guarded) gate() webhook.State {
	return webhook.Webhooks(s.Live(s.Object(s.documents[3])))[0].State()
}

func TestKilledRepairIsFinishedByTheSameCommand(t *testing.T) {
	for name, test := range map[string]struct {
		install func(*guarded)
		// The kill comes with the first write to the path once the server is back, and the gate is in the state.
		path string
		gate webhook.State
	}{
		"our release, before the lift":    {(*guarded).installAsOurs, "webhookconfigurations", webhook.Exempt},
		"our release, before the record":  {(*guarded).installAsOurs, "secrets", webhook.Armed},
		"Helm's release, before the lift": {(*guarded).installAsHelm, "webhookconfigurations", webhook.Exempt},
		"Helm's release, before its end":  {(*guarded).installAsHelm, "secrets", webhook.Armed},
	} {
		t.Run(name, func(t *testing.T) {
			s := newGuarded(t)
			test.install(s)
			s.deadlock()
			s.killBefore("repair --yes", func(r *http.Request) bool {
				return strings.Contains(r.URL.Path, test.path) && s.Live(s.Object(neededConfig)) != nil && s.gate() == test.gate
			})
			s.run(3, "status", "was killed")
			s.run(0, "repair --yes")
			if s.gate() != webhook.Armed {
				t.Errorf("the webhook is left %s", s.gate())
			}
			s.run(0, "status")
			s.run(0, "repair", "no webhook is down")
		})
	}
}

func TestTwinOfAKilledRunGoesWithTheNextRun(t *testing.T) {
	s := newGuarded(t, "sideEffects:", "failurePolicy: Ignore\n  sideEffects:")
	twins := func() int {
		var list registrationv1.ValidatingWebhookConfigurationList
		s.Check(s.Client.List(t.Context(), &list, client.HasLabels{webhook.TwinOfLabel}))
		return len(list.Items)
	}
	s.killBefore("apply -f release.yaml --name mine", func(r *http.Request) bool {
		return r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "twin")
	})
	if twins() != 1 {
		t.Fatalf("the kill has left %d twins", twins())
	}
	s.run(3, "doctor", "an unfinished run left")
	if s.run(0, "apply -f release.yaml --name mine", "an unfinished run left this twin", "proven"); twins() != 0 {
		t.Error("the twin is left")
	}
	s.run(0, "apply -f release.yaml --name mine", "nothing to do", "proven")
}
