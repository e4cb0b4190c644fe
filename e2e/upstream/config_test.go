//go:build linux && upstream

package upstream

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/manifests"
)

// fillMirror lays files out as installer mirror would, had it been able to reach their addresses.
func fillMirror(e *kit.Env, files map[string]string) string {
	dir := e.TempDir()
	for address, file := range files {
		e.Check(os.MkdirAll(filepath.Dir(filepath.Join(dir, address)), 0o755))
		e.Check(os.WriteFile(filepath.Join(dir, address), []byte(read(e, file)), 0o644))
	}
	return dir
}

// knativeFiles returns the published files of Knative Serving, by address.
func knativeFiles(t *testing.T, versions ...string) map[string]string {
	files := map[string]string{}
	for _, version := range versions {
		for _, part := range []string{"crds", "core", "hpa", "post-install-jobs"} {
			address := "github.com/knative/serving/releases/download/knative-" + version + "/serving-" + part + ".yaml"
			files[address] = published(t, "knative-serving/"+version+"-"+part+".yaml")
		}
	}
	return files
}

const tektonReleases = "infra.tekton.dev/tekton-releases/"

func TestTektonFromOneFile(t *testing.T) {
	manifest := tektonManifest(t, "v1.15.0")
	e := begin(t)
	server := httptest.NewServer(http.FileServer(http.Dir(fillMirror(e, map[string]string{tektonReleases + "pipeline/previous/v1.15.0/release.yaml": manifest}))))
	defer server.Close()
	const release = `
- name: pipelines
  sources: [{ref: tekton-pipelines@v1.15.0}]
  configMaps:
    tekton-pipelines/feature-flags: {enable-api-fields: alpha, keep-pod-on-cancel: true}
  images:
  - {from: ghcr.io/tektoncd, to: mirror.test/tekton}
  - {from: cgr.dev, to: mirror.test/cgr}
  - {from: mcr.microsoft.com, to: mirror.test/mcr}
  patches:
  - target: {kind: Deployment, name: tekton-pipelines-webhook}
    patch: "spec: {template: {spec: {containers: [{name: webhook, resources: {limits: {memory: 700Mi}}}]}}}"
`
	config, mirror := e.Config(release), "--mirror="+server.URL
	rendered := config.Run("render", mirror).Exits(0).Stdout()
	kit.Equal(e, "render is repeatable", config.Run("render", mirror).Exits(0).Stdout() == rendered, true)
	for line := range strings.Lines(rendered) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			e.Lacks(line, "ghcr.io", "cgr.dev", "mcr.microsoft.com")
		}
	}
	images := strings.Fields(config.Run("images", mirror).Exits(0, "mirror.test/cgr/chainguard/busybox@sha256:", "mirror.test/mcr/powershell:nanoserver@sha256:").Stdout())
	kit.Equal(e, "images", len(images), 10)

	loadTekton(e, e.File("rendered.yaml", rendered))
	config.Run("apply", mirror).Exits(0)
	usable(e)
	kit.Equal(e, "flags", []string{e.Field(flags, "data", "enable-api-fields"), e.Field(flags, "data", "keep-pod-on-cancel")}, []string{"alpha", "true"})
	e.Contains(e.Field(webhook, "spec"), "memory:700Mi", "cpu:500m")
	e.StoresNothing(func() { config.Run("apply", mirror).Exits(0, "nothing to do") })

	log := func() string {
		return e.Kubectl("logs", "-n", namespace, "-l", webhookPods, "--tail=-1").Exits(0).Stdout()
	}
	sinceStart := len(log())
	disabled := e.Config(release + "  disableWebhooks: [config.webhook.pipeline.tekton.dev]\n")
	disabled.Run("apply", mirror).Exits(0)
	e.Refused(badConfigMap, "already exists")
	e.Refused(badTask, "denied the request")
	e.StoresNothing(func() { disabled.Run("apply", mirror).Exits(0) })
	config.Run("apply", mirror).Exits(0, "arm")
	usable(e)
	// A conflict is the pod's own retry, when its write crosses one of the installer's.
	for line := range strings.Lines(log()[sinceStart:]) {
		if strings.Contains(line, "Reconcile error") && !strings.Contains(line, "the object has been modified") {
			t.Errorf("the pod logged %s", line)
		}
	}
}

// The catalogue's addresses cannot be reached here, so this checks each entry against the published files.
func TestCatalogueFitsThePublishedFiles(t *testing.T) {
	files := map[string]string{
		tektonReleases + "pipeline/previous/v1.15.0/release.yaml":                          "tekton-pipelines/v1.15.0.yaml",
		tektonReleases + "triggers/previous/v0.37.0/release.yaml":                          "tekton-triggers/v0.37.0.yaml",
		tektonReleases + "triggers/previous/v0.37.0/interceptors.yaml":                     "tekton-triggers/v0.37.0-interceptors.yaml",
		tektonReleases + "dashboard/previous/v0.59.0/release.yaml":                         "tekton-dashboard/v0.59.0.yaml",
		"github.com/cert-manager/cert-manager/releases/download/v1.19.4/cert-manager.yaml": "cert-manager/v1.19.4.yaml",
	}
	for address, name := range files {
		files[address] = published(t, name)
	}
	maps.Copy(files, knativeFiles(t, "v1.23.0"))
	e := begin(t)
	mirror := "--mirror=" + fillMirror(e, files)
	config := e.Config(`
- {name: triggers, sources: [{ref: tekton-triggers@v0.37.0}], dependsOn: [pipelines]}
- {name: dashboard, sources: [{ref: tekton-dashboard@v0.59.0}], dependsOn: [triggers]}
- {name: pipelines, sources: [{ref: tekton-pipelines@v1.15.0}]}
- {name: knative, sources: [{ref: knative-serving@v1.23.0}], images: [{from: gcr.io, to: mirror.test}]}
- {name: certs, sources: [{ref: cert-manager@v1.19.4}], images: [{from: quay.io/jetstack, to: mirror.test}]}`)
	config.Run("plan", mirror).Exits(0, "networking layer")
	e.Lacks(config.Run("images", mirror).Exits(0, "mirror.test/cert-manager-acmesolver:v1.19.4", "mirror.test/knative-releases/knative.dev/serving/cmd/queue@").Stdout(), "quay.io", "\ngcr.io")
	plan := e.Installer("plan", "-f", "knative-serving@v1.23.0", mirror, "-o", "json").Exits(0).JSON()
	kit.Equal(e, "name", plan.Releases[0].Name, "knative-serving")
	kit.Equal(e, "post-install Jobs", strings.Count(strings.Join(plan.Steps(), "\n"), "post-install create Job/"), 2)

	// Only a webhook may refuse a check's object, so with the CRDs alone each must be accepted.
	rendered := config.Run("render", mirror).Exits(0).Stdout()
	crds := slices.DeleteFunc(strings.Split(rendered, "\n---\n"), func(document string) bool { return !strings.Contains(document, "\nkind: CustomResourceDefinition\n") })
	e.Kubectl("apply", "--server-side", "-f", e.File("crds.yaml", strings.Join(crds, "\n---\n"))).Exits(0)
	awaitCRDs(e)
	var catalogue map[string]struct {
		Denies []struct {
			Webhook string
			Object  *kit.Object
		}
	}
	e.Check(yaml.Unmarshal(manifests.Catalogue, &catalogue))
	for _, name := range []string{"tekton-pipelines", "tekton-triggers", "knative-serving", "cert-manager"} {
		check := catalogue[name].Denies[0]
		e.Contains(rendered, "  name: "+check.Webhook+"\n")
		check.Object.SetName("check")
		check.Object.SetNamespace("default")
		manifest, err := check.Object.MarshalJSON()
		e.Check(err)
		e.Check(e.Try(string(manifest), "All"))
	}
}
