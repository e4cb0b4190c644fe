package apply_test

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// guarded is an env in which the release's armed webhook guards the ConfigMap "settings".
type guarded struct {
	*env
	server                  *apiserver.Webhook
	configuration, settings *object.Object
}

func beginGuarded(t *testing.T) guarded {
	e := guarded{env: begin(t)}
	e.settings, e.server = e.Create(configMap("settings", "data: {value: old}")), e.Webhook(e.Name, "server")
	e.plan.Ownership = webhook.Ownership{Release: "demo", Services: []object.Ref{object.RefOf(e.Create(e.server.Service()))}}
	e.configuration = e.Create(e.server.Guard())
	e.server.Deny("called")
	e.Eventually("the webhook is called", func() bool {
		return webhook.DeniedBy(e.Client.Create(t.Context(), e.Object(configMap("a", "")), client.DryRunAll)) != ""
	})
	return e
}

func (e guarded) hook() webhook.Webhook { return webhook.Webhooks(e.Live(e.configuration))[0] }

func (e guarded) gate(action plan.Action) plan.Step {
	step := e.step(action, e.configuration)
	step.Gate = &plan.Gate{Webhook: e.hook(), Exemption: webhook.Exemption{Managers: []string{manager}}, Shipped: true}
	return step
}

func (e guarded) update() plan.Step {
	return e.write(plan.Update, configMap("settings", "data: {value: new}"))
}

func (e guarded) value() string { return object.String(e.Live(e.settings).Object, "data", "value") }

func (e guarded) mayExempt() {
	e.when(plan.CallFails, e.gate(plan.Exempt))
	e.when(plan.StillExempt, e.gate(plan.Lift))
}

func (e guarded) mayPutBack() {
	putBack := e.step(plan.PutBack, e.settings)
	putBack.Request, putBack.Undo = e.update().Request, &plan.Undo{Live: e.settings}
	e.when(plan.NotAccepted, putBack)
}

func TestFailedCallBringsTheExemptionThatThePlanForesaw(t *testing.T) {
	for name, accepts := range map[string]bool{"accepted later": true, "denied later": false} {
		t.Run(name, func(t *testing.T) {
			e := beginGuarded(t)
			e.server.Down()
			e.mayExempt()
			e.mayPutBack()
			e.stage(plan.Config, e.update())
			e.stage(plan.Webhooks, e.gate(plan.Probe), e.step(plan.Recheck, e.settings), react(plan.StillExempt))
			result, _ := e.start()
			e.Eventually("the run waits for the webhook", func() bool { return e.said("no answer") })
			entry, journaled := e.session.Recorder.Unchecked(object.RefOf(e.settings))
			if e.value() != "new" || e.hook().State() != webhook.Exempt || !journaled || object.String(entry.Previous.Object, "data", "value") != "old" {
				t.Fatalf("value %s, webhook %s, journal %v", e.value(), e.hook().State(), entry)
			}

			e.server.Judge(func(request *admissionv1.AdmissionRequest) string {
				if !accepts && bytes.Contains(request.Object.Raw, []byte(`"new"`)) {
					return "not this value"
				}
				return ""
			})
			want := "new"
			if err := result(); accepts {
				e.Check(err)
			} else {
				want = "old"
				e.wantError(err, "is refused now", "not this value")
				e.executor.BeginCleanUp()
				e.Check(e.executor.PutBackUnchecked(t.Context()))
				if e.record.Journal != nil {
					t.Error("after a kill, the next run would put the value back again")
				}
				e.Check(e.executor.LiftAll(t.Context()))
			}
			if _, journaled := e.session.Recorder.Unchecked(object.RefOf(e.settings)); e.value() != want || journaled || e.hook().State() != webhook.Armed {
				t.Errorf("value %s, webhook %s, journaled: %t", e.value(), e.hook().State(), journaled)
			}
		})
	}
}

func TestFailedCallThatNoContingencyCoversIsASurprise(t *testing.T) {
	for name, prepare := range map[string]func(guarded){"no exemption": guarded.mayPutBack, "no put-back": guarded.mayExempt} {
		t.Run(name, func(t *testing.T) {
			e := beginGuarded(t)
			e.server.Down()
			prepare(e)
			e.stage(plan.Config, e.update())
			if err := e.run(); !isSurprise(err) || e.value() != "old" {
				t.Errorf("got %v, and the value is %s", err, e.value())
			}
			if name == "no exemption" {
				e.wantOnlyUpdates("old")
			}
		})
	}
}

func TestWriteWaitsForASilentWebhookThatItMayNotPass(t *testing.T) {
	for name, test := range map[string]struct {
		stage   plan.StageName
		foreign bool
		says    string
	}{
		"late stage":        {plan.Resources, false, "failed calling webhook"},
		"another's webhook": {plan.Config, true, "which is not this release's, in ValidatingWebhookConfiguration/NAME was left untouched"},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginGuarded(t)
			e.server.Down()
			e.mayExempt()
			e.mayPutBack()
			if test.foreign {
				e.plan.Ownership.Services = nil
			}
			e.session.Client.Trouble = func(err error) { e.session.Progress.Notice("retrying: %v", err) }
			e.stage(test.stage, e.update())
			e.wantError(e.runUntil("retrying"), "timed out", test.says)
			e.wantOnlyUpdates("old")
		})
	}
}

func TestDenialIsDeferredOnlyIfPlanned(t *testing.T) {
	e := beginGuarded(t)
	update, marker := e.update(), `{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: NAME, name: new-pod}}`
	update.Write.Deferrable = true
	e.mayExempt()
	e.stage(plan.Config, update)
	e.wantError(e.run(), "was refused", "called")

	e.when(plan.OldWebhookDenies, e.gate(plan.Defer))
	e.stage(plan.Resources, e.wait(plan.IsReady, e.Object(marker)), react(plan.OldWebhookDenies))
	e.wantError(e.runUntil("does not exist"), "settings was held back for the new webhook", "--strategy replace")

	e.events = nil
	result, _ := e.start()
	e.Eventually("the write is deferred", func() bool { return e.said("is deferred") })
	e.server.Allow()
	e.Create(marker)
	e.Check(result())
	e.wantOnlyUpdates("new")
}

// wantOnlyUpdates allows attempts at the guarded ConfigMap, and no other write.
func (e guarded) wantOnlyUpdates(value string) {
	e.Helper()
	if got := slices.Compact(e.writes()); !slices.Equal(got, []string{"PATCH settings"}) || e.value() != value {
		e.Errorf("got the writes %q and the value %s, want %s", got, e.value(), value)
	}
}

func (e guarded) makeDormant() {
	webhook.SetCondition(object.Maps(e.configuration.Object, "webhooks")[0], webhook.Name, webhook.DormantExpression)
	e.Check(e.Client.Update(e.Context(), e.configuration))
}

func TestDormantWebhookIsArmedOnlyOnceItAnswers(t *testing.T) {
	e := beginGuarded(t)
	e.makeDormant()
	e.server.Down()
	e.stage(plan.Webhooks, e.gate(plan.Arm))
	result, _ := e.start()
	e.Eventually("the run waits for the webhook", func() bool { return e.said("no answer") })
	e.wantWrites()
	e.server.Deny("invalid")
	e.Check(result())
	want := []webhook.Status{e.hook().Status(webhook.Answer{Proof: webhook.Proven})}
	if got := e.session.Progress.Finish().Webhooks; e.hook().State() != webhook.Armed || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestProbeThatFindsWhatThePlanDidNotIsASurprise(t *testing.T) {
	for name, change := range map[string]func(guarded){
		"dormant": guarded.makeDormant,
		"deleted": func(e guarded) { e.Check(e.Client.Delete(e.Context(), e.configuration)) },
	} {
		t.Run(name, func(t *testing.T) {
			e := beginGuarded(t)
			e.stage(plan.Webhooks, e.gate(plan.Probe))
			change(e)
			if err := e.run(); !isSurprise(err) {
				t.Errorf("got %v", err)
			}
			e.wantWrites()
		})
	}
}

func TestCleanUpGetsPastAWebhookThatThePlanDidNotKnow(t *testing.T) {
	e := beginGuarded(t)
	e.server.Down()
	e.when(plan.CleanUpFails, plan.Step{
		Action: plan.Exempt, Object: e.plan.Ownership.Services[0], Gate: &plan.Gate{Exemption: e.gate(plan.Exempt).Gate.Exemption},
	})
	e.Check(e.run())
	write := func() error {
		return e.executor.WriteState(t.Context(), func() error {
			return e.Client.Create(t.Context(), e.Object(configMap("record", "")), client.FieldOwner(manager))
		})
	}
	if err := write(); !isSurprise(err) {
		t.Fatalf("while a new plan can still be made, got %v", err)
	}
	e.executor.BeginCleanUp()
	e.Check(write())
	if e.Check(e.executor.LiftAll(t.Context())); e.hook().State() != webhook.Armed {
		t.Errorf("the webhook is left %s", e.hook().State())
	}
}

func TestRecheckThatFailsForAnotherReasonIsNoAcceptance(t *testing.T) {
	e := beginGuarded(t)
	ref := object.RefOf(e.settings)
	e.Check(e.session.Recorder.AddUnchecked(t.Context(), []record.Unchecked{{Ref: ref}}))
	reader, err := cluster.New(e.User("reader", rbacv1.PolicyRule{Verbs: []string{"get", "list"}, APIGroups: []string{"*"}, Resources: []string{"*"}}))
	e.Check(err)
	e.session.Client = reader
	e.stage(plan.Webhooks, e.step(plan.Recheck, e.settings))
	e.wantError(e.run(), "checking ConfigMap/NAME/settings again", "forbidden")
	if _, unchecked := e.session.Recorder.Unchecked(ref); !unchecked {
		t.Error("the write counts as accepted")
	}
}

func TestWebhookThatComesDuringASlowReadIsFound(t *testing.T) {
	e := beginGuarded(t)
	// The first list shows the time before the pod has registered its webhook, and arrives when the wait is over.
	const patience = 200 * time.Millisecond
	var listed atomic.Bool
	client, err := cluster.New(e.Proxy(e.session.Client.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/validatingwebhookconfigurations") || r.URL.Query().Has("watch") || r.URL.Query().Get("limit") == "1" || listed.Swap(true) {
			next.ServeHTTP(w, r)
			return
		}
		time.Sleep(2 * patience)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfigurationList", "items": []}`)
	}))
	e.Check(err)
	e.session.Client = client
	expected := []record.Webhook{record.WebhookOf(e.hook())}
	e.stage(plan.Ready, plan.Step{Action: plan.Discover, Registration: &plan.Registration{AtMost: patience, Expected: expected, Required: true}})
	if e.Check(e.run()); !listed.Load() {
		t.Error("no list was held up")
	}
}
