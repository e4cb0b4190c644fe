// Package crds tests, in process on a bare API server, that no change of a release loses users' data.
package crds

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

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
}

func begin(t *testing.T) *env {
	t.Parallel()
	e := &env{Env: apiserver.New(t)}
	e.connect(e.Config)
	return e
}

func (e *env) connect(config *rest.Config) {
	client, err := cluster.New(config)
	e.Check(err)
	e.installer = &rollout.Installer{Client: client, Report: func(apply.Event) {}, Redactor: &object.Redactor{}}
}

// release asks for the documents, in which NAME stands for the test's name.
func (e *env) release(name string, documents ...string) rollout.Request {
	e.Helper()
	manifest := strings.ReplaceAll(strings.Join(documents, "\n---\n"), "NAME", e.Name)
	decoded, err := render.Decode(name+".yaml", []byte(manifest))
	e.Check(err)
	return rollout.Request{
		Release: plan.Release{Name: name, Namespace: e.Name, Documents: decoded.Documents},
		Options: plan.Options{Strategy: plan.InPlace, StateNamespace: e.Name}, Timeout: 2 * time.Minute,
	}
}

func (e *env) apply(documents ...string) *rollout.Result {
	e.Helper()
	return e.succeeds(e.installer.Apply(e.Context(), e.release(e.Name, documents...)))
}

func (e *env) succeeds(result *rollout.Result) *rollout.Result {
	e.Helper()
	if result.Err != nil {
		e.Fatalf("%s: %v: %v", result.Release, result.Err, result.Findings)
	}
	return result
}

func (e *env) preview(request rollout.Request) check.Findings {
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

// crd defines Gadgets in the versions. The first is the stored one.
func crd(versions ...string) string {
	versions[0] = strings.Replace(versions[0], "storage: false", "storage: true", 1)
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.NAME.test},
		spec: {group: NAME.test, scope: Namespaced, names: {kind: Gadget, plural: gadgets},
		versions: [` + strings.Join(versions, ", ") + `]}}`
}

// version is a version whose spec has the properties.
func version(name string, properties ...string) string {
	return `{name: ` + name + `, served: true, storage: false, schema: {openAPIV3Schema: {type: object,
		properties: {spec: {type: object, properties: {` + strings.Join(properties, ", ") + `}}}}}}`
}

const (
	size  = "size: {type: string}"
	owner = "owner: {type: string}"
)

func gadget(name, spec string, version ...string) string {
	return `{apiVersion: NAME.test/` + cmp.Or(append(version, "v1")...) + `, kind: Gadget,
		metadata: {namespace: NAME, name: ` + name + `}, spec: {` + spec + `}}`
}

func configMap(name, data string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: ` + name + `}, data: {` + data + `}}`
}
