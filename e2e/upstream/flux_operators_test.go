//go:build linux && upstream && operators

package upstream

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestOperatorFluxDeploysTheDaemon(t *testing.T) {
	old, current, crds := tektonManifest(t, "v1.9.1"), tektonManifest(t, "v1.15.0"), published(t, "flux")
	e := begin(t)
	loadTekton(e, old, current)
	f := startFlux(crds, e)
	f.Configure("daemon", "pipelines", read(e, old), "")
	revision := f.push()
	f.follow("flux-system", "./deploy/flux")
	f.awaitApplied("app", revision)
	e.Get("Task/default/hello")
	usable(e)
	e.Lacks(f.controller.Output(), "Reconciliation failed")

	f.Configure("daemon", "pipelines", read(e, current), "")
	f.awaitApplied("installer", f.push())
	kit.Equal(e, "version", e.Field(versionMap, "data", "version"), "v1.15.0")

	const installer = "Kustomization/flux-system/installer"
	f.Replace("deploy/flux/installer.yaml", "timeout: 7m", "timeout: 30s")
	revision = f.push()
	f.awaitApplied("flux-system", revision)
	f.awaitApplied("installer", revision)
	f.Configure("daemon", "pipelines", read(e, current), "configMaps: {tekton-pipelines/feature-flags: {enable-api-fields: nonsense}}")
	f.push()
	e.Eventually("the Kustomization is not Ready", func() bool {
		return strings.Contains(e.Field(installer, "status", "conditions"), "status:False type:Ready")
	})
	e.Contains(f.Log(), "denied the request")
	usable(e)
}

func TestOperatorFluxHandsOver(t *testing.T) {
	crds := published(t, "flux")
	e := begin(t)
	f := startFlux(crds, e)
	const crd = "CustomResourceDefinition/widgets.sample.test"
	careful, hasty := kit.New(t, e.Cluster), kit.New(t, e.Cluster)
	for _, user := range []*kit.Env{careful, hasty} {
		f.Write(user.Name+"/release.yaml", user.Sample().YAML())
		f.Write(user.Name+"/other.yaml", user.Expand("{apiVersion: v1, kind: ConfigMap, metadata: {name: sample, namespace: default}}"))
		f.follow(user.Name, "./"+user.Name)
	}
	revision := f.push()
	for _, user := range []*kit.Env{careful, hasty} {
		f.awaitApplied(user.Name, revision)
		// A Widget also passes before the pod has written its rules. Flux would then meet a webhook without endpoints.
		user.Eventually("the webhook answers", func() bool {
			err := user.Try("{apiVersion: sample.test/v1, kind: Widget, metadata: {name: bad, namespace: default}, spec: {size: 0}}", "All")
			return err != nil && strings.Contains(err.Error(), "denied")
		})
		user.Eventually("a Widget is accepted", func() bool {
			return user.Try("{apiVersion: sample.test/v1, kind: Widget, metadata: {name: mine, namespace: default}, spec: {size: 1}}") == nil
		})
	}
	uids := careful.UIDs(crd, "Widget/default/mine", "Deployment/sample/webhook")

	// The steps of docs/adoption.md for one, and the obvious pull request for the other.
	careful.Patch("Kustomization/flux-system/sample", "spec: {prune: false}")
	f.awaitApplied(careful.Name, revision)
	f.Write(careful.Name+"/release.yaml", "")
	f.Write(hasty.Name+"/release.yaml", "")
	revision = f.push()
	f.awaitApplied(careful.Name, revision)
	careful.Sample().Apply("adopt")
	careful.Patch("Kustomization/flux-system/sample", "spec: {prune: true}")
	f.awaitApplied(careful.Name, revision)
	careful.Delete("Kustomization/flux-system/sample")
	careful.Eventually("Flux has pruned what is its own", func() bool { return careful.Find("Kustomization/flux-system/sample") == nil })

	kit.Equal(e, "UIDs", careful.UIDs(crd, "Widget/default/mine", "Deployment/sample/webhook"), uids)
	hasty.Eventually("the obvious way loses the CRD", func() bool { return hasty.Find(crd) == nil })
}

func TestOperatorFluxIsUnblockedByTheWatchdog(t *testing.T) {
	manifest, crds := tektonManifest(t, "v1.15.0"), published(t, "flux")
	e := begin(t)
	loadTekton(e, manifest)
	f := startFlux(crds, e)
	f.Write("tekton/release.yaml", read(e, manifest))
	revision := f.push()
	f.follow("tekton", "./tekton")
	f.awaitApplied("tekton", revision)
	e.Eventually("the webhook answers", func() bool { return strings.Contains(fmt.Sprint(e.Try(badConfigMap, "All")), "denied") })
	f.Replace("deploy/watchdog/watchdog.yaml", `"--listen=:8080"`, `"--listen=:8080", --after=20s`)
	f.Apply("watchdog")
	e.Eventually("it has a copy", func() bool { return len(e.List("Secret/installer-system/")) > 0 })
	e.Lacks(e.Installer("doctor").Exits(0).Output(), "cold-start-deadlock")

	const kustomization = "Kustomization/flux-system/tekton"
	becomes := func(ready string) {
		e.Patch(kustomization, "spec: {retryInterval: 5s}\nmetadata: {annotations: {reconcile.fluxcd.io/requestedAt: '"+ready+"'}}")
		e.Within(3*time.Minute, "Ready is "+ready, func() bool {
			return strings.Contains(e.Field(kustomization, "status", "conditions"), "status:"+ready+" type:Ready")
		})
	}
	deadlock(e, 0)
	becomes("False")
	e.Contains(e.Field(kustomization, "status", "conditions"), "failed calling webhook")
	stop := e.Intrude(badConfigMap)
	becomes("True")
	stop()
	e.Eventually("the watchdog tells of it", func() bool { return strings.Contains(f.Log(), `"reason":"Repaired"`) })
	t.Log(f.Log())
	usable(e)
}
