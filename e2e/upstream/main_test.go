//go:build linux && upstream

// Package upstream drives the built installer against real Tekton, Gatekeeper and Knative, and other published releases.
package upstream

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/e2e/cluster"
	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/object"
)

func TestMain(m *testing.M) {
	cluster.Init()
	if err := kit.Prepare(context.Background(), "e2e-inputs", "tekton", "flux", "gatekeeper"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(apiserver.Main(m))
}

// begin starts a cluster for one test, since published releases have fixed names.
func begin(t testing.TB) *kit.Env { return beginWith(t, 1) }

func beginWith(t testing.TB, nodes int) *kit.Env {
	c, err := kit.StartCluster(t.Context(), nodes)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Stop(); err != nil {
			t.Error(err)
		}
	})
	return kit.New(t, c)
}

// releases is the folder of other projects' files, which are never copied into this one.
func releases() string { return filepath.Join(kit.Root(), "..", "shared", "releases") }

func published(t testing.TB, name string) string {
	path := filepath.Join(releases(), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the published release files: %v", err)
	}
	return path
}

// tektonManifest returns the published file of a version, unmodified.
func tektonManifest(t testing.TB, version string) string {
	path := filepath.Join(releases(), "tekton-pipelines", version+".yaml")
	if _, err := os.Stat(path); err == nil {
		return path
	}
	address := "https://infra.tekton.dev/tekton-releases/pipeline/previous/" + version + "/release.yaml"
	content, err := download(t.Context(), address)
	if err != nil {
		t.Skipf("Tekton %s is not at %s, and cannot be downloaded: %v", version, path, err)
	}
	path = filepath.Join(t.TempDir(), version+".yaml")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", address, response.Status)
	}
	return io.ReadAll(response.Body)
}

func read(e *kit.Env, path string) string {
	content, err := os.ReadFile(path)
	e.Check(err)
	return string(content)
}

// loadTekton gives the locally built programs the image names that the manifests use.
func loadTekton(e *kit.Env, manifests ...string) {
	var all string
	for _, manifest := range manifests {
		all += read(e, manifest)
	}
	for _, program := range []string{"webhook", "controller", "events", "resolvers", "entrypoint", "nop"} {
		loadProgram(e, "tekton", program, regexp.MustCompile(`[\w./-]+/`+program+`-[0-9a-f]{32}:[^\s",]+`).FindAllString(all, -1))
	}
}

// loadProgram makes an image of a project's program, laid out as ko does.
func loadProgram(e *kit.Env, project, program string, names []string) {
	path := "/ko-app/" + program
	e.Check(e.Cluster.LoadImage(e.Context(), cluster.Image{Names: names, Files: map[string]string{path: kit.Bin(project + "/" + program)}, Entrypoint: []string{path}}))
}

const (
	namespace   = "tekton-pipelines"
	webhookName = "tekton-pipelines-webhook"
	webhookPods = "app=" + webhookName
	webhook     = "Deployment/tekton-pipelines/" + webhookName
	defaults    = "ConfigMap/tekton-pipelines/config-defaults"
	flags       = "ConfigMap/tekton-pipelines/feature-flags"

	badTask      = `{apiVersion: tekton.dev/v1, kind: Task, metadata: {name: bad, namespace: default}, spec: {steps: []}}`
	badConfigMap = `{apiVersion: v1, kind: ConfigMap, data: {enable-api-fields: nonsense},
		metadata: {name: feature-flags, namespace: tekton-pipelines, labels: {app.kubernetes.io/part-of: tekton-pipelines}}}`
	steps = `steps: [{name: greet, image: "` + kit.SampleImage + `", command: [sh, -c, echo hello]}]`
)

// awaitCRDs does without kubectl wait, which can fail on a CRD that has no conditions yet.
func awaitCRDs(e *kit.Env) {
	e.Helper()
	e.Eventually("all CRDs are Established", func() bool {
		return !slices.ContainsFunc(e.List("CustomResourceDefinition/"), func(crd kit.Object) bool { return object.Condition(&crd, "Established") == nil })
	})
}

func task(metadata string) string {
	return `{apiVersion: tekton.dev/v1, kind: Task, metadata: {namespace: default, ` + metadata + `}, spec: {` + steps + `}}`
}

func installer(e *kit.Env, command, manifest string, args ...string) *kit.Run {
	return e.Installer(append([]string{command, "-f", manifest, "--name", "pipelines"}, args...)...)
}

// usable asserts, with no wait first, that Tekton denies what is invalid and runs what is valid.
func usable(e *kit.Env) (taskRun string) {
	e.Helper()
	e.Refused(badTask, "denied the request")
	e.Refused(badConfigMap, "denied the request")

	name := fmt.Sprint("run-", time.Now().UnixMilli())
	e.Create(`{apiVersion: tekton.dev/v1, kind: TaskRun, metadata: {name: ` + name + `, namespace: default}, spec: {taskSpec: {` + steps + `}}}`)
	taskRun = "TaskRun/default/" + name
	e.Eventually("the TaskRun ends", func() bool { return e.Field(taskRun, "status", "completionTime") != "" })
	e.Contains(e.Field(taskRun, "status", "conditions"), "reason:Succeeded")
	kit.Equal(e, "gates", e.Gates("tekton"), map[string]string{})
	return taskRun
}

func deadlock(e *kit.Env, restarts int32) {
	e.Helper()
	e.StopPods(namespace, webhookName, webhookPods)
	e.Delete(defaults)
	e.Patch(webhook, "spec: {replicas: 1}")
	e.AwaitCrashes(namespace, webhookPods, restarts)
}

func mirrored(e *kit.Env, manifest string) string {
	return strings.ReplaceAll(read(e, manifest), "ghcr.io/tektoncd", "mirror.test/tekton")
}
