// These tests run whole passes on a real API server. No pod runs there.
package rollout_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestMain(m *testing.M) { os.Exit(apiserver.Main(m)) }

// env is one test's share of the API server, and an installer for it. Its release and its namespace have the test's name.
type env struct {
	*apiserver.Env
	installer *rollout.Installer
	// user is who the installer runs as.
	user   *rest.Config
	writes func() []string
	// jobs is nil unless the test has begun with them.
	jobs *jobs
}

// begin has stand-ins for the controllers of workloads, Services and Jobs.
func begin(t *testing.T) *env {
	e := beginWithoutControllers(t)
	e.RunControllers(e.Name)
	return e
}

// beginWithJobs lets the test say what each Job and Pod does.
func beginWithJobs(t *testing.T) *env {
	e := beginWithoutControllers(t)
	e.jobs = runJobs(e.Env)
	return e
}

func beginWithoutControllers(t *testing.T) *env {
	t.Parallel()
	e := &env{Env: apiserver.New(t)}
	recorded, writes := e.RecordWrites(e.Config)
	e.user, e.writes = e.Config, writes
	e.connect(recorded)
	return e
}

// connect gives the test a new installer, which reaches the API server in that way.
func (e *env) connect(config *rest.Config) { e.installer = e.installerFor(config) }

func (e *env) installerFor(config *rest.Config) *rollout.Installer {
	client, err := cluster.New(config)
	e.Check(err)
	return &rollout.Installer{Client: client, Redactor: &object.Redactor{}, Report: func(event apply.Event) {
		if event.Kind == apply.Done || event.Kind == apply.Notice {
			e.Log(event.Stage, event.Action, event.Subject, event.Text)
		}
	}}
}

// release asks for the documents, in which NAME stands for the test's name.
func (e *env) release(name string, documents ...string) rollout.ApplyRequest {
	e.Helper()
	request := gather.Request{Release: record.Release{Name: name, Namespace: e.Name}, StateNamespace: e.Name, Timeout: 2 * time.Minute}
	if len(documents) > 0 {
		decoded, err := render.Decode("release.yaml", []byte(strings.ReplaceAll(strings.Join(documents, "\n---\n"), "NAME", e.Name)))
		e.Check(err)
		request.Release.Documents = decoded.Documents
	}
	return rollout.ApplyRequest{Request: request, Options: planner.ApplyOptions{Strategy: plan.InPlace}}
}

// request is for the test's own release, which may drop any number of its objects.
func (e *env) request(documents ...string) rollout.ApplyRequest {
	e.Helper()
	request := e.release(e.Name, documents...)
	request.Options.AllowMassPrune = true
	return request
}

func (e *env) uninstallRequest() rollout.UninstallRequest {
	return rollout.UninstallRequest{Request: e.request().Request}
}

func (e *env) succeeds(result *rollout.Result) *rollout.Result {
	e.Helper()
	if result.Err != nil {
		e.Fatalf("%s: %v: %v", result.Release, result.Err, result.Findings)
	}
	return result
}

func (e *env) try(documents ...string) *rollout.Result {
	e.Helper()
	return e.installer.Apply(e.Context(), e.request(documents...))
}

func (e *env) mustApply(documents ...string) *rollout.Result {
	e.Helper()
	return e.succeeds(e.try(documents...))
}

// apply must succeed, and leave nothing for the next one to write.
func (e *env) apply(documents ...string) *rollout.Result {
	e.Helper()
	result := e.mustApply(documents...)
	e.wantSettled(documents...)
	return result
}

func (e *env) wantSettled(documents ...string) {
	e.Helper()
	before := len(e.writes())
	if again := e.try(documents...); again.Err != nil || len(e.writes()) > before {
		e.Fatalf("the next apply: %v, changes: %v", again.Err, again.Changes)
	}
}

// find returns the live form of a document, or nil. Kind/name stands for one of the core group, or for a Deployment.
func (e *env) find(document string) *object.Object {
	if kind, name, _ := strings.Cut(document, "/"); !strings.Contains(document, "apiVersion") {
		document = named(cmp.Or(map[string]string{"Deployment": "apps/v1"}[kind], "v1"), kind, name, "")
	}
	o := e.Object(document)
	o.SetNamespace(cmp.Or(o.GetNamespace(), e.Name))
	return e.Live(o)
}

func (e *env) field(document, pointer string) string {
	e.Helper()
	o := e.find(document)
	if o == nil {
		e.Fatalf("%s does not exist", document)
		return ""
	}
	return fmt.Sprint(object.Pointer(pointer).Get(o.Object))
}

// edit changes a live object as a person does, by a JSON patch or a merge patch in YAML.
func (e *env) edit(document, patch string) error {
	encoded, err := yaml.YAMLToJSON([]byte(patch))
	e.Check(err)
	kind := types.MergePatchType
	if strings.HasPrefix(patch, "[") {
		kind = types.JSONPatchType
	}
	return e.Client.Patch(e.Context(), e.find(document), client.RawPatch(kind, encoded), client.FieldOwner("kubectl-patch"))
}

func codesOf(result *rollout.Result) (codes []check.Code) {
	for _, finding := range result.Findings {
		if finding.Severity != check.Note {
			codes = append(codes, finding.Code)
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

func (e *env) preview(request rollout.ApplyRequest) check.Findings {
	e.Helper()
	preview, err := e.installer.Preview(e.Context(), request)
	e.Check(err)
	return preview.Findings
}

// wantFindings compares the errors and warnings with patterns, in which * stands for any text.
func (e *env) wantFindings(findings check.Findings, patterns ...string) {
	e.Helper()
	var got []string
	for _, f := range findings {
		if f.Severity != check.Note {
			line := fmt.Sprintf("%s %s %s: %s", f.Severity, f.Code, f.Object, f.Message)
			got = append(got, strings.ReplaceAll(line, e.Name, "NAME"))
		}
	}
	if !slices.EqualFunc(got, patterns, matches) {
		e.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(patterns, "\n"))
	}
}

func matches(text, pattern string) (found bool) {
	for part := range strings.SplitSeq(pattern, "*") {
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return true
}

// findingOf returns the result's finding with the code, or one that is empty.
func findingOf(result *rollout.Result, code check.Code) check.Finding {
	if at := slices.IndexFunc(result.Findings, func(finding check.Finding) bool { return finding.Code == code }); at >= 0 {
		return result.Findings[at]
	}
	return check.Finding{}
}
