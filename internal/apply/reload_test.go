package apply_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// stuck imitates an API server that answers one manager's dry-runs from an older configuration, until that is patched.
func (e guarded) stuck(manager string, answer http.HandlerFunc) {
	var reloaded atomic.Bool
	recorded, writes := e.RecordWrites(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		query := r.URL.Query()
		if !query.Has("dryRun") && r.Method == http.MethodPatch {
			reloaded.Store(true)
		}
		if !query.Has("dryRun") || query.Get("fieldManager") != manager || reloaded.Load() {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		answer(w, r)
	}))
	client, err := cluster.New(recorded)
	e.Check(err)
	e.session.Client, e.allWrites = client, writes
}

func (e guarded) withOldCA() {
	e.stuck(object.ProbeManager, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 500, "reason": "InternalError", "message":
			"Internal error occurred: failed calling webhook \"`+e.Name+`.guard.test\": x509: certificate signed by unknown authority"}`)
	})
}

func (e guarded) withOldGate() {
	e.stuck(object.GateManager, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "ConfigMap"}`)
	})
}

func TestConfigurationThatTheAPIServerMissedIsLoadedAgain(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault  func(guarded)
		armed  bool
		writes []string
	}{
		"an old CA":                 {guarded.withOldCA, false, []string{"PATCH NAME", "PATCH NAME"}},
		"an old gate":               {guarded.withOldGate, false, []string{"PATCH NAME", "PATCH NAME"}},
		"an old gate, after a kill": {guarded.withOldGate, true, []string{"PATCH NAME", "PATCH NAME"}},
		"no fault":                  {func(e guarded) { e.stuck("nobody", nil) }, false, nil},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginGuarded(t)
			step := e.gate(plan.Probe)
			if step.Gate.Unconfirmed = test.armed; !test.armed {
				e.makeDormant()
				step = e.gate(plan.Arm)
			}
			test.fault(e)
			reload := e.step(plan.Patch, e.configuration)
			reload.Patch, reload.Revert = json.RawMessage(`{"metadata":{"annotations":{"a":"b"}}}`), json.RawMessage(`{"metadata":{"annotations":{"a":null}}}`)
			e.when(plan.NotLoaded, reload)
			e.stage(plan.Webhooks, step)
			e.Check(e.run())
			e.wantWrites(test.writes...)
			if left := e.Live(e.configuration).GetAnnotations(); len(left) > 0 {
				t.Errorf("it leaves %v", left)
			}
		})
	}
}

func TestOldCAStaysWithoutTheContingency(t *testing.T) {
	e := beginGuarded(t)
	e.withOldCA()
	// The run compares the pods' certificates once it has read their Service. A probe after that shows that it is done.
	var compared, probedAgain atomic.Bool
	client, err := cluster.New(e.Proxy(e.session.Client.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		probedAgain.CompareAndSwap(false, compared.Load() && r.URL.Query().Has("dryRun"))
		compared.CompareAndSwap(false, strings.HasSuffix(r.URL.Path, "/services/server"))
		next.ServeHTTP(w, r)
	}))
	e.Check(err)
	e.session.Client = client
	e.stage(plan.Webhooks, e.gate(plan.Probe))
	result, timeOut := e.start()
	e.Eventually("the run has compared the certificates", probedAgain.Load)
	timeOut()
	e.wantError(result(), "signed by unknown authority", "kubectl annotate --overwrite ValidatingWebhookConfiguration.admissionregistration.k8s.io NAME")
	e.wantWrites()
}
