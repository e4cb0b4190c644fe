// Package charts_test installs a small chart, and takes it over from Helm, on a real API server.
package charts_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

func TestMain(m *testing.M) { os.Exit(apiserver.Main(m)) }

// env has a copy of testdata/app, and a release and a namespace of the test's name.
type env struct {
	*apiserver.Env
	installer *rollout.Installer
	writes    func() []string
	dir       string
	// keys are those of the release in the config.
	keys  string
	adopt bool

	mu   sync.Mutex
	jobs []string
}

func begin(t *testing.T) *env {
	t.Parallel()
	e := &env{Env: apiserver.New(t), dir: t.TempDir()}
	e.Check(os.CopyFS(filepath.Join(e.dir, "app"), os.DirFS("testdata/app")))
	recorded, writes := e.RecordWrites(e.Config)
	connection, err := cluster.New(recorded)
	e.Check(err)
	e.writes = writes
	e.installer = &rollout.Installer{Client: connection, Redactor: &object.Redactor{}, Report: func(event apply.Event) {
		if event.Kind == apply.Done || event.Kind == apply.Notice {
			t.Log(event.Stage, event.Action, event.Subject, event.Text)
		}
	}}
	e.OnJob = func(_ context.Context, job *batchv1.Job) error {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.jobs = append(e.jobs, job.Name)
		return nil
	}
	e.RunControllers(e.Name)
	return e
}

func (e *env) write(file, text string) string {
	path := filepath.Join(e.dir, file)
	e.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	e.Check(os.WriteFile(path, []byte(strings.ReplaceAll(text, "NAME", e.Name)), 0o600))
	return path
}

// request reads a config in which the chart's source has the lines.
func (e *env) request(lines string) rollout.Request {
	e.Helper()
	request, err := e.load(e.configure(lines))
	e.Check(err)
	return request
}

func (e *env) configure(lines string) (path string) {
	return e.write("installer.yaml", `apiVersion: staged-installer/v1
kind: Installation
releases:
- name: NAME
  namespace: NAME
  `+e.keys+`
  sources:
  - ref: app
    `+strings.ReplaceAll(lines, "\n", "\n    "))
}

func (e *env) load(path string) (rollout.Request, error) {
	installation, err := source.ReadConfig(nil, path)
	if err != nil {
		return rollout.Request{}, err
	}
	sources, err := render.Reader{Loader: &source.Loader{}}.Read(e.Context(), installation.Releases[0])
	return rollout.Request{
		Release: plan.Release{Name: e.Name, Namespace: e.Name}, Chart: sources, Timeout: time.Minute,
		Options: plan.Options{Strategy: plan.InPlace, StateNamespace: e.Name, Adopt: e.adopt},
	}, err
}

// stored is a request for a command that takes only the release's name.
func (e *env) stored() rollout.Request {
	request := e.request("")
	request.Chart = nil
	return request
}

func (e *env) succeeds(result *rollout.Result) *rollout.Result {
	e.Helper()
	if result.Err != nil {
		e.Fatalf("%v; findings: %v", result.Err, result.Findings)
	}
	return result
}

// apply must succeed, and leave nothing for the next one to write.
func (e *env) apply(lines string) *rollout.Result {
	e.Helper()
	result := e.succeeds(e.installer.Apply(e.Context(), e.request(lines)))
	if again := e.succeeds(e.writesNothing(lines)); again.Notes != "" {
		e.Errorf("a no-op shows the notes %q", again.Notes)
	}
	return result
}

func (e *env) writesNothing(lines string) *rollout.Result {
	e.Helper()
	before := len(e.writes())
	result := e.installer.Apply(e.Context(), e.request(lines))
	if writes := e.writes()[before:]; len(writes) > 0 {
		e.Fatalf("the apply has written %v, for %v", writes, result.Changes)
	}
	return result
}

// refused must end as bad input does, and write nothing.
func (e *env) refused(lines string) *rollout.Result {
	e.Helper()
	result := e.writesNothing(lines)
	if _, isRefusal := errors.AsType[rollout.Refusal](result.Err); !isRefusal {
		e.Fatalf("got %v, want a refusal", result.Err)
	}
	return result
}

// find returns an object of the core or apps group by Kind/name, or nil.
func (e *env) find(name string) *object.Object {
	kind, name, _ := strings.Cut(name, "/")
	apiVersion := "v1"
	if kind == "Deployment" {
		apiVersion = "apps/v1"
	}
	return e.Live(e.Object(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: NAME, name: %s}}", apiVersion, kind, name)))
}

func (e *env) field(name, pointer string) string {
	e.Helper()
	o := e.find(name)
	if o == nil {
		e.Fatalf("%s does not exist", name)
		return ""
	}
	return fmt.Sprint(object.Pointer(pointer).Get(o.Object))
}

// edit changes a live object as a person does.
func (e *env) edit(name, patch string) {
	e.Helper()
	e.patch("kubectl-edit", name, patch)
}

func (e *env) patch(manager, name, text string) {
	e.Helper()
	patch := client.RawPatch(types.MergePatchType, []byte(strings.ReplaceAll(text, "NAME", e.Name)))
	e.Check(e.Client.Patch(e.Context(), e.find(name), patch, client.FieldOwner(manager)))
}

func (e *env) password() string {
	plain, err := base64.StdEncoding.DecodeString(e.field("Secret/app", "/data/password"))
	e.Check(err)
	return string(plain)
}

// running is what must stay the same for no pod to restart and no password to change.
func (e *env) running() string {
	return e.password() + e.field("Deployment/app", "/metadata/uid") + e.field("Deployment/app", "/spec/template")
}

// kept is running without the annotations that roll the pods at each upgrade.
func (e *env) kept() string {
	return e.password() + e.field("Deployment/app", "/metadata/uid") + e.field("Deployment/app", "/spec/template/spec") +
		e.field("Deployment/app", "/spec/template/metadata/annotations/checksum")
}

func (e *env) equal(what, got, want string) {
	e.Helper()
	if got != want {
		e.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (e *env) wantJobs(want string) {
	e.Helper()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.equal("the Jobs that have run", strings.Join(e.jobs, " "), want)
}

// findingOf returns the result's finding with the code, or one that is empty.
func findingOf(result *rollout.Result, code check.Code) check.Finding {
	if at := slices.IndexFunc(result.Findings, func(finding check.Finding) bool { return finding.Code == code }); at >= 0 {
		return result.Findings[at]
	}
	return check.Finding{}
}
