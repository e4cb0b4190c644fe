// Package hooks_test runs Helm hooks on a real API server, and stands in for their pods.
package hooks_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestMain(m *testing.M) { os.Exit(apiserver.Main(m)) }

type env struct {
	*apiserver.Env
	jobs *jobs
	// user is who the installer runs as.
	user *rest.Config
}

func begin(t *testing.T) *env {
	t.Parallel()
	e := &env{Env: apiserver.New(t)}
	e.user, e.jobs = e.Config, runJobs(e.Env)
	return e
}

// pass is one command of the installer.
type pass func(context.Context, *rollout.Installer) *rollout.Result

func (e *env) request(documents ...string) rollout.Request {
	e.Helper()
	request := rollout.Request{
		Release: plan.Release{Name: e.Name, Namespace: e.Name},
		Options: plan.Options{Strategy: plan.InPlace, StateNamespace: e.Name, AllowMassPrune: true}, Timeout: 30 * time.Second,
	}
	if len(documents) > 0 {
		decoded, err := render.Decode("release.yaml", []byte(strings.ReplaceAll(strings.Join(documents, "\n---\n"), "NAME", e.Name)))
		e.Check(err)
		request.Release.Documents = decoded.Documents
	}
	return request
}

func applying(request rollout.Request) pass {
	return func(ctx context.Context, i *rollout.Installer) *rollout.Result { return i.Apply(ctx, request) }
}

func (e *env) applying(documents ...string) pass { return applying(e.request(documents...)) }

func (e *env) rollingBack(ctx context.Context, i *rollout.Installer) *rollout.Result {
	return i.Rollback(ctx, e.request(), 0)
}

func (e *env) uninstalling(ctx context.Context, i *rollout.Installer) *rollout.Result {
	return i.Uninstall(ctx, e.request())
}

// outcome is the result of a pass, and its writes as "METHOD path". Those to the lock do not count.
type outcome struct {
	*rollout.Result
	writes []string
	// notices are what went to stderr alone.
	notices string
	killed  bool
}

// kill lets a pass store nothing after the write for which last is true. It may give up its lock, which spares the wait for that.
func (e *env) kill(run pass, last func(writes []string) bool) (o outcome) {
	ctx, cancel := context.WithCancel(e.Context())
	defer cancel()
	var mu, notices sync.Mutex
	client, err := cluster.New(e.Proxy(e.user, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/log") {
			_, _ = fmt.Fprintln(w, podLog+secretsInLog)
			return
		} else if !apiserver.IsWrite(r) || strings.Contains(r.URL.Path, "/leases") {
			next.ServeHTTP(w, r)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if o.killed {
			http.Error(w, "killed", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
		o.writes = append(o.writes, r.Method+" "+r.URL.Path)
		if o.killed = last(o.writes); o.killed {
			cancel()
		}
	}))
	e.Check(err)
	result := run(ctx, &rollout.Installer{Client: client, Redactor: &object.Redactor{}, Report: func(event apply.Event) {
		if event.Kind == apply.Done || event.Kind == apply.Notice {
			e.Log(event.Stage, event.Action, event.Subject, event.Text)
		}
		if event.Kind == apply.Notice {
			notices.Lock()
			defer notices.Unlock()
			o.notices += event.Text + "\n"
		}
	}})
	mu.Lock()
	defer mu.Unlock()
	o.Result = result
	return o
}

func (e *env) try(run pass) outcome { return e.kill(run, func([]string) bool { return false }) }

// succeeds also names the hooks that have started since the last such check.
func (e *env) succeeds(run pass, started ...string) outcome {
	e.Helper()
	o := e.try(run)
	if o.Err != nil {
		e.Fatalf("%v; findings: %v", o.Err, o.Findings)
	}
	e.wantStarted(started...)
	return o
}

func (e *env) fails(run pass, texts ...string) {
	e.Helper()
	o := e.try(run)
	for _, text := range texts {
		if got := fmt.Sprint(o.Err, o.Findings, o.notices); o.Err == nil || !strings.Contains(got, text) {
			e.Fatalf("%q is missing from: %s", text, got)
		}
	}
	// The error is stored, and raised as an Event.
	if strings.Contains(fmt.Sprint(o.Err, o.Findings), podLog) {
		e.Errorf("a pod's log is in the error: %v", o.Err)
	}
}

func (e *env) wantStarted(names ...string) {
	e.Helper()
	if got := e.jobs.takeStarted(); !slices.Equal(got, names) {
		e.Fatalf("started %q, want %q", got, names)
	}
}

func (e *env) wantSettled(run pass) {
	e.Helper()
	if o := e.succeeds(run); len(o.writes) > 0 {
		e.Fatalf("the next pass has written %q", o.writes)
	}
}

// find returns the live form of a document, or nil.
func (e *env) find(document string) *object.Object {
	o := e.Object(document)
	if o.GetNamespace() == "" {
		o.SetNamespace(e.Name)
	}
	return e.Live(o)
}

// wantLive names those of the documents that exist.
func (e *env) wantLive(documents []string, want ...string) {
	e.Helper()
	var got []string
	for _, document := range documents {
		if live := e.find(document); live != nil {
			got = append(got, live.GetName())
		}
	}
	if !slices.Equal(got, want) {
		e.Fatalf("live are %q, want %q", got, want)
	}
}

func settings(version int) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: "%d"}}`, version)
}

const succeeded = `helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"`

func hook(apiVersion, kind, name, phases, annotations, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, annotations: {helm.sh/hook: %q, %s}}, %s}",
		apiVersion, kind, name, phases, annotations, fields)
}

func podSpec(account string) string {
	return `spec: {restartPolicy: Never, serviceAccountName: ` + account + `, containers: [{name: a, image: a}]}`
}

func job(name, phases, annotations string) string { return jobAs("default", name, phases, annotations) }

func jobAs(account, name, phases, annotations string) string {
	return hook("batch/v1", "Job", name, phases, annotations, `spec: {ttlSecondsAfterFinished: 60, template: {`+podSpec(account)+`}}`)
}

// account is called runner, and may write the resources of the group.
func account(phases, group, resources string) []string {
	const rbac = "rbac.authorization.k8s.io"
	return []string{
		hook("v1", "ServiceAccount", "runner", phases, succeeded, ""),
		hook(rbac+"/v1", "ClusterRole", "NAME-runner", phases, succeeded,
			`rules: [{apiGroups: ["`+group+`"], resources: [`+resources+`], verbs: [create, update]}]`),
		hook(rbac+"/v1", "ClusterRoleBinding", "NAME-runner", phases, succeeded,
			`roleRef: {apiGroup: `+rbac+`, kind: ClusterRole, name: NAME-runner}, subjects: [{kind: ServiceAccount, name: runner, namespace: NAME}]`),
	}
}
