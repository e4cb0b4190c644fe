//go:build linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

// verbsOf lists the requests that an action may send for its object.
var verbsOf = map[plan.Action]string{
	plan.Create: "patch", plan.Update: "patch", plan.Adopt: "patch", plan.Register: "patch",
	plan.Patch: "patch", plan.Scale: "patch", plan.Leave: "patch", plan.HandBack: "patch",
	plan.Recreate: "patch delete", plan.Delete: "delete", plan.Run: "patch delete", plan.Twin: "patch delete",
	plan.Exempt: "update", plan.Arm: "update", plan.Lift: "update", plan.Remove: "update", plan.Trust: "update",
	plan.Migrate: "update patch", plan.PutBack: "create update patch delete",
}

// covers reports whether a step or a contingency names a write. Pods and ReplicaSets are named by their workload,
// and migrated objects by their CRD.
func covers(step plan.Step, write *request.RequestInfo) bool {
	ref := step.Object
	if objects := step.Migration; objects != nil && write.Resource == objects.Objects.Resource && write.APIGroup == objects.Objects.Group {
		return write.Verb == "patch"
	}
	if write.Resource != "namespaces" && write.Namespace != ref.Namespace {
		return false
	}
	ofWorkload := ref.KeepsPodsRunning() && strings.HasPrefix(write.Name, ref.Name+"-")
	switch {
	case write.Resource == "pods" && ofWorkload:
		return step.Action == plan.Restart && write.Verb == "delete"
	case write.Resource == "replicasets" && ofWorkload:
		return step.Action == plan.Patch && write.Verb == "patch"
	case write.Resource == "namespaces" && write.Verb == "create":
		return step.Action == plan.Create && ref.Is(object.Namespace) && ref.Name == write.Name
	}
	return write.Resource == step.Resource.Resource && write.APIGroup == ref.Group && write.Name == ref.Name &&
		slices.Contains(strings.Fields(verbsOf[step.Action]), write.Verb)
}

// auditor stands between the installer and the cluster, and looks for each write in the plan that is running.
type auditor struct {
	e  *kit.Env
	mu sync.Mutex
	// shown holds the steps that people see of the running plan, and contingencies its contingencies.
	shown, contingencies []plan.Step
	writes               []*request.RequestInfo
	// seen has the actions that have covered a write in any pass.
	seen sets.Set[plan.Action]
}

func (a *auditor) running(p *plan.Plan) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.shown, a.contingencies = nil, nil
	for _, stage := range p.Stages {
		a.shown = append(a.shown, slices.DeleteFunc(slices.Clone(stage.Steps), func(step plan.Step) bool { return step.Quiet })...)
	}
	for _, contingency := range p.Contingencies {
		a.contingencies = append(a.contingencies, contingency.Step)
	}
}

func (a *auditor) handle(w http.ResponseWriter, r *http.Request, next http.Handler) {
	defer next.ServeHTTP(w, r)
	if !kit.IsWrite(r) {
		return
	}
	parser := request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	write, _ := parser.NewRequestInfo(r)
	if write.Resource != "namespaces" && write.Namespace == a.stateNamespace() {
		return
	}
	if write.Verb == "create" {
		write.Name = a.nameIn(r)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.writes = append(a.writes, write)
	steps := slices.DeleteFunc(slices.Concat(a.shown, a.contingencies), func(step plan.Step) bool { return !covers(step, write) })
	if len(steps) == 0 {
		a.e.Errorf("%s %s is in no step or contingency of the plan that is running", r.Method, r.URL.Path)
	}
	for _, step := range steps {
		a.seen.Insert(step.Action)
	}
}

func (a *auditor) nameIn(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var created struct{ Metadata struct{ Name string } }
	if err := json.Unmarshal(body, &created); err != nil {
		a.e.Errorf("POST %s: %v", r.URL.Path, err)
	}
	return created.Metadata.Name
}

func (a *auditor) stateNamespace() string { return a.e.Name + "-state" }

// run makes one pass in this process, since only there can a test see each plan.
// It also checks the other way round: every step that writes has led to a request.
func (a *auditor) run(r kit.Release, strategy plan.Strategy, pass func(*rollout.Installer, context.Context, rollout.ApplyRequest) *rollout.Result) error {
	a.e.Helper()
	client, err := cluster.New(&rest.Config{Host: a.e.Proxy(a.handle)[1], ContentConfig: rest.ContentConfig{ContentType: "application/json"}})
	a.e.Check(err)
	var input gather.Request
	input.Release.Name, input.Release.Namespace = a.e.Name, "default"
	input.SkipChecks = []string{string(check.AdoptionChangesSettings)}
	input.StateNamespace, input.Timeout = a.stateNamespace(), 90*time.Second
	if manifest := r.YAML(); manifest != "" {
		decoded, err := render.Decode("release.yaml", []byte(manifest))
		a.e.Check(err)
		input.Release.Documents = decoded.Documents
	}
	a.running(&plan.Plan{})
	a.writes = nil
	installer := &rollout.Installer{Client: client, Report: func(apply.Event) {}, Redactor: &object.Redactor{}, Planned: a.running}
	result := pass(installer, a.e.Context(), rollout.ApplyRequest{
		Request: input,
		Options: planner.ApplyOptions{Strategy: strategy, MigrateStorage: true, Adopt: true},
	})
	if len(a.writes) == 0 {
		a.e.Errorf("the pass wrote nothing: %v", result.Err)
	}
	for _, step := range a.shown {
		sent := slices.ContainsFunc(a.writes, func(write *request.RequestInfo) bool { return covers(step, write) })
		if result.Err == nil && verbsOf[step.Action] != "" && !sent {
			a.e.Errorf("the step %s %s sent nothing", step.Action, step.Object)
		}
	}
	return result.Err
}

// saw fails the test unless the last pass has sent such a write.
func (a *auditor) saw(verb, resource string) {
	a.e.Helper()
	if !slices.ContainsFunc(a.writes, func(write *request.RequestInfo) bool { return write.Verb == verb && write.Resource == resource }) {
		a.e.Errorf("the pass has sent no %s of %s, so the test has not seen such a write", verb, resource)
	}
}

// writingActions reads the constants that the planner declares as such, so that a new one cannot go untried.
func writingActions(t *testing.T) sets.Set[plan.Action] {
	source, err := os.ReadFile(filepath.Join(kit.Root(), "internal", "plan", "step.go"))
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(string(source), "// The actions that write to the cluster.")
	block, _, _ = strings.Cut(block, "\n)")
	actions := sets.New[plan.Action]()
	for _, match := range regexp.MustCompile(`Action = "(.+?)"`).FindAllStringSubmatch(block, -1) {
		actions.Insert(plan.Action(match[1]))
	}
	// A deferred write is sent by its own step.
	return actions.Delete(plan.Defer)
}

func TestEveryWriteIsInThePlanThatRan(t *testing.T) {
	t.Parallel()
	tried := sets.New[plan.Action]()
	for name, test := range map[string]struct {
		audit   func(*kit.Env, *auditor, kit.Release)
		actions []plan.Action
	}{
		"a release's life": {auditLife, []plan.Action{
			plan.Create, plan.Update, plan.Delete, plan.Leave, plan.Exempt, plan.Arm, plan.Lift, plan.Restart, plan.PutBack}},
		"another tool's repair": {auditOthersRepair, []plan.Action{plan.HandBack}},
		"hooks and a migration": {auditHooksAndMigration, []plan.Action{plan.Run, plan.Recreate, plan.Migrate}},
		"adoption with a new CA": {auditAdoption, []plan.Action{
			plan.Adopt, plan.Trust, plan.Patch, plan.Register, plan.Twin, plan.Remove, plan.Scale}},
	} {
		tried.Insert(test.actions...)
		t.Run(name, func(t *testing.T) {
			e, sample := begin(t)
			a := &auditor{e: e, seen: sets.New[plan.Action]()}
			test.audit(e, a, sample)
			kit.Equal(e, "actions that sent nothing", sets.List(sets.New(test.actions...).Difference(a.seen)), nil)
		})
	}
	if declared := writingActions(t); !tried.Equal(declared) {
		t.Errorf("the actions that write are %v, and the test tries %v", sets.List(declared), sets.List(tried))
	}
}

// withSecondWebhook adds a copy of the ConfigMaps' webhook to its configuration.
func withSecondWebhook(r kit.Release, name string) kit.Release {
	_, entries, _ := strings.Cut(r.Only(configHook).YAML(), "\nwebhooks:")
	return r.Patch(configHook, "webhooks:"+strings.Replace(entries, "name: config.", "name: "+name+".", 1))
}

func auditAdoption(e *kit.Env, a *auditor, sample kit.Release) {
	first := withSecondWebhook(withNewCertificate(e, sample), "dropped")
	next := withSecondWebhook(withNewCertificate(e, sample), "added").Patch(configHook, "webhooks: [{name: added.sample.test, failurePolicy: Ignore}]")
	// kubectl arms the webhooks at once, and they would refuse the ConfigMaps that their pod needs.
	e.Kubectl("apply", "-f", first.Without(configHook, widgetHook, mutateHook).File()).Exits(0)
	kubectlInstall(e, first)
	e.Check(a.run(next, plan.InPlace, (*rollout.Installer).Apply))
	stopWebhook(e)
	e.Check(a.run(next, plan.InPlace, repairing))
	usable(e)
}

func auditOthersRepair(e *kit.Env, a *auditor, sample kit.Release) {
	kubectlInstall(e, sample)
	deadlock(e)
	e.Check(a.run(sample, plan.InPlace, repairing))
	usable(e)
}

func auditHooksAndMigration(e *kit.Env, a *auditor, sample kit.Release) {
	const inBoth = `annotations: {helm.sh/hook: "pre-install,pre-upgrade"}`
	release := func(script string, versions ...string) kit.Release {
		return withVersions(sample.Only("Namespace/sample", widgetsCRD), versions...).
			With(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: webhook, namespace: sample, ` + inBoth + `}}`).
			With(job("name: stays, "+inBoth, "ttlSecondsAfterFinished: 600", "true")).
			With(job(`name: then-goes, annotations: {helm.sh/hook: post-upgrade, helm.sh/hook-delete-policy: "hook-succeeded,hook-failed"}`, "", script))
	}
	e.Check(a.run(release("true", "v1beta1", "v1"), plan.InPlace, (*rollout.Installer).Apply))
	e.Create(oldWidget("mine"))
	if err := a.run(release("false", "v1"), plan.InPlace, (*rollout.Installer).Apply); !contains(err, "post-upgrade hook") {
		e.Errorf("got %v, so the test has not seen a hook fail", err)
	}
	a.saw("patch", "widgets")
	a.saw("delete", "serviceaccounts")
	a.saw("delete", "jobs")
	e.Absent("Job/sample/then-goes")
	kit.Equal(e, "stored versions", e.Field(widgetsCRD, "status", "storedVersions"), "[v1]")
}

func repairing(i *rollout.Installer, ctx context.Context, request rollout.ApplyRequest) *rollout.Result {
	return i.Repair(ctx, rollout.RepairRequest{Request: request.Request})
}

func uninstalling(i *rollout.Installer, ctx context.Context, request rollout.ApplyRequest) *rollout.Result {
	return i.Uninstall(ctx, rollout.UninstallRequest{Request: request.Request})
}

func auditLife(e *kit.Env, a *auditor, sample kit.Release) {
	first := sample.With(configMap("dropped", "")).With(job("name: once", "ttlSecondsAfterFinished: 600", "true"))
	rollBack := func(i *rollout.Installer, ctx context.Context, request rollout.ApplyRequest) *rollout.Result {
		return i.Rollback(ctx, request.RollbackTo(0))
	}

	e.Check(a.run(first, plan.InPlace, (*rollout.Installer).Apply))
	e.Create(widget("mine"))
	e.Patch(logging, "data: {level: edited}")
	e.Check(a.run(upgraded(first), plan.InPlace, (*rollout.Installer).Apply))
	e.Check(a.run(e.Empty(), plan.InPlace, rollBack))
	usable(e)

	deadlock(e)
	// After the first crashes, the kubelet would start the pod again before the repair does.
	e.AwaitCrashes("sample", "app=webhook", 2)
	e.Check(a.run(first, plan.InPlace, repairing))
	e.Check(a.run(upgraded(first), plan.Replacing, (*rollout.Installer).Apply))
	usable(e)
	kit.Equal(e, "the hand edit", e.Field(logging, "data", "level"), "edited")

	if err := a.run(upgraded(first).Patch("ConfigMap/logging", "data: {colour: plaid}"), plan.Replacing, (*rollout.Installer).Apply); !contains(err, "is refused now") {
		e.Errorf("got %v, so the test has not seen a put-back", err)
	}
	e.Check(a.run(e.Empty(), plan.InPlace, uninstalling))
}
