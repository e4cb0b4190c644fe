//go:build linux

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestColdInstall(t *testing.T) {
	e, sample := begin(t)
	e.StoresNothing(func() {
		sample.Run("plan").Exits(0, "crds", "CustomResourceDefinition/widgets.sample.test", "dormant until it answers")
	})

	var run *kit.Run
	writes := e.Writes(func() { run = sample.Run("apply", "-o", "json").Exits(0) })
	usable(e)
	e.InOrder(writes, "customresourcedefinitions", "configmaps", "deployments", kit.Arming)
	result := run.JSON().Releases[0]
	kit.Equal(e, "webhooks", len(result.Webhooks), 3)
	for _, webhook := range result.Webhooks {
		kit.Equal(e, webhook.Name, webhook.State+" "+webhook.Proof, "armed proven")
	}
	e.Lacks(run.Output(), "\x1b")
	kit.Equal(e, "label", e.Field(deployment, "metadata", "labels", "staged-installer/release"), e.Name)
	kit.Equal(e, "pod labels", e.Field(deployment, "spec", "template", "metadata", "labels"), "map[app:webhook]")
	kit.Equal(e, "record labels", e.Field(record, "metadata", "labels"), e.Expand("map[staged-installer/record:sample]"))

	pods := e.PodNames("sample")
	again := e.Requests(func() { settled(e, sample) })
	kit.Equal(e, "pods after a second apply", e.PodNames("sample"), pods)
	if !slices.ContainsFunc(again, func(r kit.Request) bool { return strings.Contains(r.RequestURI, "staged-installer-probe") }) {
		t.Error("the second apply probed no webhook")
	}
}

func TestShapesInstallFirstTime(t *testing.T) {
	t.Parallel()
	for name, shape := range map[string]struct {
		vary   func(kit.Release) kit.Release
		exists string
	}{
		"Ready 10s before it listens":     {vary: func(r kit.Release) kit.Release { return r.Switch("LISTEN_AFTER", "10s") }},
		"exits without its configuration": {vary: func(r kit.Release) kit.Release { return withShippedRules(r).Switch("NEEDS_CONFIGURATION", "true") }},
		"certificate by Jobs":             {vary: withCertificateJobs, exists: secret},
		"resources beside their CRD":      {vary: func(r kit.Release) kit.Release { return r.With(widget("shipped")) }, exists: "Widget/default/shipped"},
		"placeholder CA": {vary: func(r kit.Release) kit.Release {
			return r.Patch(configHook, "webhooks: [{name: config.sample.test, clientConfig: {caBundle: Cg==}}]")
		}},
		"a kind that a controller defines": {exists: "Gadget/late", vary: func(r kit.Release) kit.Release {
			return r.Switch("DEFINES_GADGETS", "true").With("{apiVersion: sample.test/v1, kind: Gadget, metadata: {name: late}}")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			e, sample := begin(t)
			release := shape.vary(sample)
			release.Apply()
			settled(e, release)
			if shape.exists != "" {
				e.Get(shape.exists)
			}
			for _, pod := range e.Pods("sample", "app=webhook") {
				kit.Equal(e, "restarts", pod.Status.ContainerStatuses[0].RestartCount, 0)
			}
		})
	}
}

func TestShippedResourcesPassTheWebhooks(t *testing.T) {
	e, sample := begin(t)
	sample.With(widget("shipped")).Apply()
	kit.Equal(e, "the mutating webhook's mark", e.Field("Widget/default/shipped", "metadata", "annotations", "defaulted"), "true")
	e.StoresNothing(func() {
		sample.With(badWidget).Run("apply").Exits(2, "Widget/default/bad", "spec.size must be at least 1")
	})
}

func TestUnprovableWebhooksAreCalledReachable(t *testing.T) {
	e, sample := begin(t)
	release := withShippedRules(sample).
		Patch(configHook, "webhooks: [{name: config.sample.test, failurePolicy: Ignore}]").
		Patch(mutateHook, "webhooks: [{name: defaults.sample.test, rules: [{apiGroups: [sample.test], apiVersions: [v1], operations: [DELETE], resources: [widgets]}]}]")
	var proofs []string
	for _, webhook := range release.Run("apply", "-o", "json").Exits(0).JSON().Releases[0].Webhooks {
		proofs = append(proofs, webhook.Proof)
	}
	kit.Equal(e, "proofs of config, defaults and widgets", proofs, []string{"proven", "reachable", "proven"})
	usable(e)
	e.StoresNothing(func() { release.Apply("reachable", "no dry-run create or update matches it") })
}

func TestStageAnnotationAndImpliedNamespace(t *testing.T) {
	e, sample := begin(t)
	release := sample.With(job("name: last, annotations: {staged-installer/stage: post-install}", "", "true")).
		With("{apiVersion: v1, kind: ConfigMap, metadata: {name: elsewhere}}")
	e.StoresNothing(func() {
		release.Run("apply", "-n", e.Name+"-b").Exits(2, "namespace-missing", "Namespace/sample-b", "--create-namespace")
	})
	writes := e.Writes(func() { release.Run("apply", "-n", e.Name+"-b", "--create-namespace").Exits(0) })
	e.InOrder(writes, kit.Arming, "jobs")
	e.Get("ConfigMap/sample-b/elsewhere")
	settled(e, release, "-n", e.Name+"-b", "--create-namespace")
}
