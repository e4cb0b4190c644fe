// Package ordinary_test makes ordinary changes to ordinary objects, on a real API server.
package ordinary_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestMain(m *testing.M) { os.Exit(apiserver.Main(m)) }

type env struct {
	*apiserver.Env
	installer *rollout.Installer
	writes    func() []string
}

func begin(t *testing.T) *env {
	t.Parallel()
	e := &env{Env: apiserver.New(t)}
	recorded, writes := e.RecordWrites(e.Config)
	client, err := cluster.New(recorded)
	e.Check(err)
	e.writes = writes
	e.installer = &rollout.Installer{Client: client, Redactor: &object.Redactor{}, Report: func(event apply.Event) {
		if event.Kind == apply.Done || event.Kind == apply.Notice {
			t.Log(event.Stage, event.Action, event.Subject, event.Text)
		}
	}}
	e.RunControllers(e.Name)
	return e
}

func (e *env) request(name string, documents ...string) rollout.Request {
	e.Helper()
	decoded, err := render.Decode("release.yaml", []byte(strings.ReplaceAll(strings.Join(documents, "\n---\n"), "NAME", e.Name)))
	e.Check(err)
	return rollout.Request{
		Release: plan.Release{Name: name, Namespace: e.Name, Documents: decoded.Documents},
		Options: plan.Options{Strategy: plan.InPlace, StateNamespace: e.Name, AllowMassPrune: true}, Timeout: time.Minute,
	}
}

func (e *env) try(documents ...string) *rollout.Result {
	e.Helper()
	return e.installer.Apply(e.Context(), e.request(e.Name, documents...))
}

// apply must succeed, and leave nothing for the next one to write.
func (e *env) apply(documents ...string) *rollout.Result {
	e.Helper()
	result := e.try(documents...)
	if result.Err != nil {
		e.Fatalf("%v; findings: %v", result.Err, result.Findings)
	}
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

// find returns the live form of a document, or nil.
func (e *env) find(document string) *object.Object {
	o := e.Object(document)
	o.SetNamespace(e.Name)
	return e.Live(o)
}

// field returns a value of a live object as YAML on one line.
func (e *env) field(document, pointer string) string {
	e.Helper()
	return fmt.Sprint(object.Pointer(pointer).Get(e.find(document).Object))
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

func named(apiVersion, kind, name, fields string) string {
	return `{apiVersion: ` + apiVersion + `, kind: ` + kind + `, metadata: {name: ` + name + `}, ` + fields + `}`
}

func configMap(name, data string) string { return named("v1", "ConfigMap", name, `data: {`+data+`}`) }

func service(name, spec string) string { return named("v1", "Service", name, `spec: {`+spec+`}`) }

func workload(kind, spec, pod, container string) string {
	return named("apps/v1", kind, "app", `spec: {`+spec+` selector: {matchLabels: {app: app}},
		template: {metadata: {labels: {app: app}}, spec: {`+pod+` containers: [{name: app, image: app, `+container+`}]}}}`)
}

func deployment(pod, container string) string { return workload("Deployment", "", pod, container) }

const lateClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NAME},
	provisioner: a.test/none, volumeBindingMode: WaitForFirstConsumer, allowVolumeExpansion: true}`

func claimSpec(size string) string {
	return `storageClassName: NAME, accessModes: [ReadWriteOnce], resources: {requests: {storage: ` + size + `}}`
}

func claim(spec string) string {
	return named("v1", "PersistentVolumeClaim", "data", `spec: {`+spec+`}`)
}

func statefulSet(spec, size string) string {
	return workload("StatefulSet", spec+` volumeClaimTemplates: [{metadata: {name: data}, spec: {`+claimSpec(size)+`}}],`, "", "")
}
