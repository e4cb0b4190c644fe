package rollout_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/rollout"
)

// pass is one command of the installer.
type pass func(context.Context, *rollout.Installer) *rollout.Result

func applying(request rollout.ApplyRequest) pass {
	return func(ctx context.Context, i *rollout.Installer) *rollout.Result { return i.Apply(ctx, request) }
}

func (e *env) applying(documents ...string) pass { return applying(e.request(documents...)) }

func (e *env) rollingBack(ctx context.Context, i *rollout.Installer) *rollout.Result {
	return i.Rollback(ctx, e.request().RollbackTo(0))
}

func (e *env) uninstalling(ctx context.Context, i *rollout.Installer) *rollout.Result {
	return i.Uninstall(ctx, e.uninstallRequest())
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
	installer := e.installerFor(e.Proxy(e.user, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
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
	log := installer.Report
	installer.Report = func(event apply.Event) {
		log(event)
		if event.Kind == apply.Notice {
			notices.Lock()
			defer notices.Unlock()
			o.notices += event.Text + "\n"
		}
	}
	result := run(ctx, installer)
	mu.Lock()
	defer mu.Unlock()
	o.Result = result
	return o
}

func (e *env) run(run pass) outcome { return e.kill(run, func([]string) bool { return false }) }

// starts wants a pass to succeed, and names the hooks that have started since the last such check.
func (e *env) starts(run pass, started ...string) outcome {
	e.Helper()
	o := e.run(run)
	if o.Err != nil {
		e.Fatalf("%v; findings: %v", o.Err, o.Findings)
	}
	e.wantStarted(started...)
	return o
}

func (e *env) fails(run pass, texts ...string) {
	e.Helper()
	o := e.run(run)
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

func (e *env) wantIdle(run pass) {
	e.Helper()
	if o := e.starts(run); len(o.writes) > 0 {
		e.Fatalf("the next pass has written %q", o.writes)
	}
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
