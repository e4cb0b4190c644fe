package rollout_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/webhook"
)

func (e *env) status() *doctor.Status {
	e.Helper()
	request := e.request()
	record, err := e.installer.Reader().Record(e.Context(), request.Request)
	e.Check(err)
	status, err := doctor.StatusOf(e.Context(), e.installer, request, record)
	e.Check(err)
	return status
}

func TestFirstInstallFailsOnAValueThatItsWebhookDenies(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	server.Judge(func(request *admissionv1.AdmissionRequest) string {
		if strings.Contains(string(request.Object.Raw), `"13"`) {
			return "unlucky"
		}
		return ""
	})
	release := func(version int) []string {
		return []string{server.Guard(), server.Service(), serverDeployment, settings(version)}
	}
	// The second run finds the value written, and must not take that for accepted.
	for range 2 {
		result := e.try(release(13)...)
		if !matches(fmt.Sprint(result.Err), "ConfigMap/*/settings*dormant*unlucky") || result.Webhooks[0].State != webhook.Dormant {
			t.Fatalf("got %v, webhooks: %v", result.Err, result.Webhooks)
		}
	}
	e.apply(release(14)...)
}

func TestRefusalBeforeAdmissionProvesNoMutatingWebhook(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	// The probe for this kind lacks required fields, and so is refused as invalid.
	guard := strings.NewReplacer("Validating", "Mutating", "[configmaps]", "[podtemplates]").Replace(server.Guard())
	if result := e.mustApply(guard, server.Service(), serverDeployment); result.Webhooks[0].Proof == webhook.Proven {
		t.Errorf("webhooks: %v", result.Webhooks)
	}
}

func TestAnyChangeToAWebhookThatFailsOpenNeedsANewTwin(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	release := func(seconds int) []string {
		return []string{server.Guard() + fmt.Sprintf("  failurePolicy: Ignore\n  timeoutSeconds: %d", seconds), server.Service(), serverDeployment}
	}
	e.apply(release(5)...)
	if changes := e.apply(release(6)...).Changes; !strings.Contains(fmt.Sprint(changes), string(plan.Twin)) {
		t.Errorf("changes: %v", changes)
	}
}

func TestWebhookWithoutRoomForTheGateIsRefused(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	guard := server.Guard() + "  matchConditions:"
	for n := range webhook.MaxConditions {
		guard += fmt.Sprintf("\n  - {name: c%d, expression: 'true'}", n)
	}
	e.wantFindings(e.try(guard, server.Service(), serverDeployment).Findings, "error invalid-object *gate needs one place")
	if writes := e.writes(); len(writes) > 0 {
		t.Errorf("writes: %v", writes)
	}
}

func TestRegisteredWebhookIsMissedOnlyWithItsServer(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	release := []string{server.Service(), serverDeployment}
	e.apply(release...)
	e.Create(server.Guard())
	e.apply(release...) // This records it.
	e.Check(e.Client.Delete(e.Context(), e.find(server.Guard())))
	if status := e.status(); !status.Healthy() {
		t.Errorf("a running operator has withdrawn it, and the problems are %v", status.Problems)
	}
	e.Check(e.edit(serverDeployment, "spec: {replicas: 0}"))
	e.Eventually("it is missed", func() bool { return strings.Contains(fmt.Sprint(e.status().Problems), "gone with its server") })
	diagnosis, err := doctor.Examine(e.Context(), e.installer, e.request().Request)
	if e.Check(err); findingOf(&rollout.Result{Findings: diagnosis.Findings}, check.WebhookGone).Fix != "installer repair "+e.Name {
		t.Errorf("doctor finds %v", diagnosis.Findings)
	}
	// A release that asks for no pods misses nothing.
	e.apply(server.Service(), strings.Replace(serverDeployment, "spec: {selector", "spec: {replicas: 0, selector", 1))
	if status := e.status(); !status.Healthy() {
		t.Errorf("problems: %v", status.Problems)
	}
}

func TestFailedUpgradeIsRolledBackOnlyIfAWebhookIsDown(t *testing.T) {
	e := beginWithJobs(t)
	server := e.Webhook(e.Name, "server")
	// The stand-in for Jobs would be in the way of that for the other controllers, so the webhook calls a URL.
	guard := strings.Replace(server.Guard(), "service: {namespace: "+e.Name+", name: server}", "url: "+server.URL, 1)
	release := func(version int) []string {
		return []string{guard, named("v1", "ServiceAccount", fmt.Sprint("v", version), ""), job("migrate", "post-upgrade", "")}
	}
	e.apply(release(1)...)
	e.jobs.script("migrate", func() bool { return false })
	if result := e.try(release(2)...); result.Err == nil || result.RolledBack != nil {
		t.Fatalf("with a webhook that answers: got %v, and the rollback %v", result.Err, result.RolledBack)
	}
	diagnosis, err := doctor.Examine(e.Context(), e.installer, e.request().Request)
	if e.Check(err); !strings.Contains(findingOf(&rollout.Result{Findings: diagnosis.Findings}, check.ChangeNotApplied).Message, "migrate") {
		t.Errorf("doctor finds %v", diagnosis.Findings)
	}
	e.jobs.script("migrate", func() bool {
		server.Down()
		return false
	})
	log := e.installer.Report
	e.installer.Report = func(event apply.Event) {
		if log(event); strings.HasPrefix(event.Text, "rolling back") {
			server.Allow()
		}
	}
	if result := e.try(release(3)...); result.Err == nil || result.RolledBack == nil || result.RolledBack.Err != nil {
		t.Fatalf("with a webhook that is down: got %v, and the rollback %+v", result.Err, result.RolledBack)
	}
	e.wantLive([]string{release(1)[1], release(2)[1], release(3)[1]}, "v1")
}

func TestFailedUpgradeThatRenamesItsWebhookIsRolledBack(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	e.apply(server.Guard(), server.Service(), serverDeployment)
	// The successor trusts another certificate, so it never answers.
	other := base64.StdEncoding.EncodeToString(e.Webhook(e.Name, "other").CA)
	successor := strings.NewReplacer("NAME.guard.test", "NAME.renamed.test", base64.StdEncoding.EncodeToString(server.CA), other).Replace(server.Guard())
	request := e.request(successor, server.Service(), serverDeployment)
	request.Timeout = 4 * time.Second
	if result := e.installer.Apply(e.Context(), request); result.Err == nil || result.RolledBack == nil {
		t.Fatalf("got %v, and no rollback", result.Err)
	}
}

func TestRegisteredWebhookThatDoesNotComeBackIsMissed(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	release := []string{server.Service(), serverDeployment}
	e.apply(release...)
	registered := e.Create(server.Guard())
	e.mustApply(release...)
	e.Check(e.edit(serverDeployment, "spec: {replicas: 0}"))
	e.Check(e.Client.Delete(e.Context(), registered))
	e.Eventually("it is gone with its server", func() bool { return strings.Contains(fmt.Sprint(e.status().Problems), "gone with its server") })

	e.installer.Planned = func(p *plan.Plan) {
		for _, step := range p.Steps(plan.Discover) {
			step.Registration.AtMost = time.Millisecond
		}
	}
	for range 2 {
		if result := e.try(release...); !strings.Contains(fmt.Sprint(result.Err), "registered no webhook") {
			t.Fatalf("got %v", result.Err)
		}
		if problems := fmt.Sprint(e.status().Problems); !strings.Contains(problems, "gone with its server") {
			t.Fatalf("status says %s", problems)
		}
	}
	e.Create(server.Guard())
	e.apply(release...)
}

func TestFirstInstallWaitsForWebhooksThatItsPodsAreMeantToRegister(t *testing.T) {
	const api = "rbac.authorization.k8s.io/v1"
	role := func(name, metadata, fields string) string {
		return `{apiVersion: ` + api + `, kind: ClusterRole, metadata: {name: ` + name + `, ` + metadata + `}, ` + fields + `}`
	}
	const named = `rules: [{apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [create]}]`
	for name, test := range map[string]struct {
		roles []string
		want  time.Duration
	}{
		"by name": {[]string{role("NAME", "", named)}, 45 * time.Second},
		"by an aggregated role": {[]string{
			role("NAME", "", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: NAME}}]}"), role("NAME-core", "labels: {part-of: NAME}", named),
		}, 45 * time.Second},
		"by a wildcard": {[]string{role("NAME", "", `rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]`)}, 5 * time.Second},
		"not at all":    {[]string{role("NAME", "", "rules: []")}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			var planned time.Duration
			installer := func(ctx context.Context, i *rollout.Installer) *rollout.Result {
				i.Planned = func(p *plan.Plan) {
					for _, step := range p.Steps(plan.Discover) {
						planned, step.Registration.AtMost = max(planned, step.Registration.AtMost), time.Millisecond
					}
				}
				return i.Apply(ctx, e.request(append(test.roles, e.Webhook(e.Name, "server").Service(), serverDeployment,
					`{apiVersion: `+api+`, kind: ClusterRoleBinding, metadata: {name: NAME}, subjects: [{kind: ServiceAccount, name: default, namespace: NAME}],
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}}`)...))
			}
			o := e.run(installer)
			if e.Check(o.Err); planned != test.want || strings.Contains(fmt.Sprint(o.Findings), "none has come within") != (test.want > 0) {
				t.Errorf("it would wait %s, and says %v", planned, o.Findings)
			}
		})
	}
}

func TestWaitForFirstWebhooksLeavesTheRunTimeToFinish(t *testing.T) {
	e := begin(t)
	const rbac = "apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: NAME}"
	request := e.request(e.Webhook(e.Name, "server").Service(), serverDeployment,
		`{`+rbac+`, kind: ClusterRole, rules: [{apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [create]}]}`,
		`{`+rbac+`, kind: ClusterRoleBinding, subjects: [{kind: ServiceAccount, name: default, namespace: NAME}],
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}}`)
	request.Timeout = 30 * time.Second
	if o := e.run(applying(request)); o.Err != nil || !strings.Contains(fmt.Sprint(o.Findings), "none has come within") {
		t.Errorf("got %v, with %v", o.Err, o.Findings)
	}
}
