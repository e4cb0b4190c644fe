package rollout_test

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

// chartEnv has a copy of testdata/app.
type chartEnv struct {
	*env
	dir string
	// keys are those of the release in the config.
	keys  string
	adopt bool

	mu      sync.Mutex
	jobsRun []string
}

func beginWithChart(t *testing.T) *chartEnv {
	e := &chartEnv{env: beginWithoutControllers(t), dir: t.TempDir()}
	e.Check(os.CopyFS(filepath.Join(e.dir, "app"), os.DirFS("testdata/app")))
	e.OnJob = func(_ context.Context, job *batchv1.Job) error {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.jobsRun = append(e.jobsRun, job.Name)
		return nil
	}
	e.RunControllers(e.Name)
	return e
}

func (e *chartEnv) write(file, text string) string {
	path := filepath.Join(e.dir, file)
	e.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	e.Check(os.WriteFile(path, []byte(strings.ReplaceAll(text, "NAME", e.Name)), 0o600))
	return path
}

// fromConfig reads a config in which the chart's source has the lines.
func (e *chartEnv) fromConfig(lines string) rollout.ApplyRequest {
	e.Helper()
	request, err := e.load(e.configure(lines))
	e.Check(err)
	return request
}

func (e *chartEnv) configure(lines string) (path string) {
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

func (e *chartEnv) load(path string) (rollout.ApplyRequest, error) {
	installation, err := source.ReadConfig(nil, path)
	if err != nil {
		return rollout.ApplyRequest{}, err
	}
	sources, err := render.Reader{Loader: &source.Loader{}}.Read(e.Context(), installation.Releases[0])
	request := e.release(e.Name)
	request.Chart, request.Options.Adopt = sources, e.adopt
	return request, err
}

// applyChart must succeed, and leave nothing for the next one to write.
func (e *chartEnv) applyChart(lines string) *rollout.Result {
	e.Helper()
	result := e.succeeds(e.installer.Apply(e.Context(), e.fromConfig(lines)))
	if again := e.succeeds(e.writesNothing(lines)); again.Notes != "" {
		e.Errorf("a no-op shows the notes %q", again.Notes)
	}
	return result
}

func (e *chartEnv) writesNothing(lines string) *rollout.Result {
	e.Helper()
	before := len(e.writes())
	result := e.installer.Apply(e.Context(), e.fromConfig(lines))
	if writes := e.writes()[before:]; len(writes) > 0 {
		e.Fatalf("the apply has written %v, for %v", writes, result.Changes)
	}
	return result
}

// refused must end as bad input does, and write nothing.
func (e *chartEnv) refused(lines string) *rollout.Result {
	e.Helper()
	result := e.writesNothing(lines)
	if _, isRefusal := errors.AsType[check.Refusal](result.Err); !isRefusal {
		e.Fatalf("got %v, want a refusal", result.Err)
	}
	return result
}

func (e *chartEnv) patch(manager, name, text string) {
	e.Helper()
	patch := client.RawPatch(types.MergePatchType, []byte(strings.ReplaceAll(text, "NAME", e.Name)))
	e.Check(e.Client.Patch(e.Context(), e.find(name), patch, client.FieldOwner(manager)))
}

func (e *chartEnv) password() string {
	plain, err := base64.StdEncoding.DecodeString(e.field("Secret/app", "/data/password"))
	e.Check(err)
	return string(plain)
}

// running is what must stay the same for no pod to restart and no password to change.
func (e *chartEnv) running() string {
	return e.password() + e.field("Deployment/app", "/metadata/uid") + e.field("Deployment/app", "/spec/template")
}

// kept is running without the annotations that roll the pods at each upgrade.
func (e *chartEnv) kept() string {
	return e.password() + e.field("Deployment/app", "/metadata/uid") + e.field("Deployment/app", "/spec/template/spec") +
		e.field("Deployment/app", "/spec/template/metadata/annotations/checksum")
}

func (e *chartEnv) equal(what, got, want string) {
	e.Helper()
	if got != want {
		e.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (e *chartEnv) wantJobs(want string) {
	e.Helper()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.equal("the Jobs that have run", strings.Join(e.jobsRun, " "), want)
}
