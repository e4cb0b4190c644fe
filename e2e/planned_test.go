//go:build linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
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
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

// verbsOf lists the requests that an action may send for its object.
var verbsOf = map[plan.Action]string{
	plan.Create: "patch", plan.Update: "patch", plan.Adopt: "patch", plan.Register: "patch",
	plan.Patch: "patch", plan.Scale: "patch", plan.Leave: "patch",
	plan.Recreate: "patch delete", plan.Delete: "delete",
	plan.Exempt: "update", plan.Arm: "update", plan.Lift: "update", plan.Remove: "update",
	plan.PutBack: "create update patch delete",
}

// covers reports whether a step or a contingency names a write. Pods and ReplicaSets are named by their workload.
func covers(step plan.Step, write *request.RequestInfo) bool {
	ref := step.Object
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
	if !slices.ContainsFunc(slices.Concat(a.shown, a.contingencies), func(step plan.Step) bool { return covers(step, write) }) {
		a.e.Errorf("%s %s is in no step or contingency of the plan that is running", r.Method, r.URL.Path)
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
func (a *auditor) run(r kit.Release, strategy plan.Strategy, pass func(*rollout.Installer, context.Context, rollout.Request) *rollout.Result) error {
	a.e.Helper()
	client, err := cluster.New(&rest.Config{Host: a.e.Proxy(a.handle)[1], ContentConfig: rest.ContentConfig{ContentType: "application/json"}})
	a.e.Check(err)
	release := plan.Release{Name: a.e.Name, Namespace: "default"}
	if manifest := r.YAML(); manifest != "" {
		decoded, err := render.Decode("release.yaml", []byte(manifest))
		a.e.Check(err)
		release.Documents = decoded.Documents
	}
	a.running(&plan.Plan{})
	a.writes = nil
	installer := &rollout.Installer{Client: client, Report: func(apply.Event) {}, Redactor: &object.Redactor{}}
	result := pass(installer, a.e.Context(), rollout.Request{
		Release: release,
		Options: plan.Options{Strategy: strategy, StateNamespace: a.stateNamespace()},
		Timeout: 90 * time.Second, Planned: a.running,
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

func TestEveryWriteIsInThePlanThatRan(t *testing.T) {
	e, sample := begin(t)
	a := &auditor{e: e}
	first := sample.With(configMap("dropped", "")).With(job("name: once", "ttlSecondsAfterFinished: 600", "true"))
	rollBack := func(i *rollout.Installer, ctx context.Context, request rollout.Request) *rollout.Result {
		return i.Rollback(ctx, request, 0)
	}

	e.Check(a.run(first, plan.InPlace, (*rollout.Installer).Apply))
	e.Create(widget("mine"))
	e.Patch(logging, "data: {level: edited}")
	e.Check(a.run(upgraded(first), plan.InPlace, (*rollout.Installer).Apply))
	e.Check(a.run(e.Empty(), plan.InPlace, rollBack))
	usable(e)

	deadlock(e)
	e.Check(a.run(first, plan.InPlace, (*rollout.Installer).Repair))
	if !slices.ContainsFunc(a.writes, func(write *request.RequestInfo) bool { return write.Resource == "pods" }) {
		t.Error("the repair restarted no pod, so the test has not seen such a write")
	}
	e.Check(a.run(upgraded(first), plan.Replacing, (*rollout.Installer).Apply))
	usable(e)
	kit.Equal(e, "the hand edit", e.Field(logging, "data", "level"), "edited")

	if err := a.run(upgraded(first).Patch("ConfigMap/logging", "data: {colour: plaid}"), plan.Replacing, (*rollout.Installer).Apply); !contains(err, "is refused now") {
		t.Errorf("got %v, so the test has not seen a put-back", err)
	}
	e.Check(a.run(e.Empty(), plan.InPlace, (*rollout.Installer).Uninstall))
}
