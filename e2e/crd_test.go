//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// withVersions serves Widgets in the versions, and stores them in the first.
func withVersions(r kit.Release, versions ...string) kit.Release {
	var entries []string
	for i, version := range versions {
		entries = append(entries, fmt.Sprintf("{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}", version, i == 0))
	}
	return r.Patch(widgetsCRD, "spec: {versions: ["+strings.Join(entries, ", ")+"]}")
}

func withConversion(r kit.Release) kit.Release {
	return r.Patch(widgetsCRD, `spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1],
		clientConfig: {caBundle: Cg==, service: {name: webhook, namespace: sample, path: /convert}}}}}`)
}

func oldWidget(name string) string { return strings.Replace(widget(name), "/v1", "/v1beta1", 1) }

func TestDroppedStoredVersionNeedsAMigration(t *testing.T) {
	e, sample := begin(t)
	withConversion(withVersions(sample, "v1beta1", "v1")).Apply()
	e.Create(oldWidget("one"))
	e.Create(oldWidget("two"))
	uids := e.UIDs("Widget/default/one", "Widget/default/two")
	next := withVersions(sample, "v1")
	e.StoresNothing(func() { next.Run("apply").Exits(2, "stored-version-dropped", "v1beta1", "--migrate-storage") })

	// An object that the webhook will not let be rewritten must keep the old version alive.
	e.Patch(widgetHook, "webhooks: [{name: widgets.sample.test, objectSelector: {matchLabels: {checked: 'yes'}}}]")
	e.Eventually("the webhook lets one by", func() bool { return e.Try(strings.Replace(oldWidget("stuck"), "size: 1", "size: 0", 1)) == nil })
	e.Patch(widgetHook, "webhooks: [{name: widgets.sample.test, objectSelector: null}]")
	awaitWebhook(e)
	next.Run("apply", "--migrate-storage").Exits(1, "Widget/default/stuck", "keeps its old versions")
	e.Contains(e.Field(widgetsCRD, "status", "storedVersions"), "v1beta1")

	e.Delete("Widget/default/stuck")
	next.Run("apply", "--migrate-storage").Exits(0, "2 objects rewritten as v1")
	kit.Equal(e, "stored versions", e.Field(widgetsCRD, "status", "storedVersions"), "[v1]")
	kit.Equal(e, "conversion", e.Field(widgetsCRD, "spec", "conversion"), "map[strategy:None]")
	kit.Equal(e, "UIDs", e.UIDs("Widget/default/one", "Widget/default/two"), uids)
	e.Lacks(e.Field("Widget/default/one", "metadata", "managedFields"), "v1beta1")
	settled(e, next)
}

func TestConversionServerIsRepairedBeforeItsKindsAreRead(t *testing.T) {
	e, sample := begin(t)
	release := withConversion(withVersions(sample, "v1beta1", "v1")).With(widget("shipped"))
	release.Apply()
	deadlock(e)
	e.Kubectl("get", e.Expand("widgets.v1.sample.test"), "shipped", "--request-timeout", "5s").Exits(1)
	release.Run("plan").Exits(0, "postpone", "its conversion webhook must answer first")

	next := withConversion(withVersions(sample, "v1")).With(widget("shipped")).Patch("Widget/shipped", "spec: {size: 2}")
	next.Run("apply", "--migrate-storage").Exits(0)
	kit.Equal(e, "size", e.Field("Widget/default/shipped", "spec", "size"), "2")
	kit.Equal(e, "stored versions", e.Field(widgetsCRD, "status", "storedVersions"), "[v1]")
	settled(e, next)
}

func TestConversionWebhookOnADeadPortIsNotUsable(t *testing.T) {
	e, sample := begin(t)
	release := withConversion(withVersions(sample, "v1", "v1beta1")).
		Patch(widgetsCRD, "spec: {conversion: {webhook: {clientConfig: {service: {port: 444}}}}}").
		Patch("Service/webhook", "spec: {ports: [{name: dead, port: 444, targetPort: 9}]}")
	release.Run("apply").StopAt("the conversion webhook of " + widgetsCRD).Exits(1)
	e.Installer("status", e.Name).Exits(3, "its conversion webhook does not answer (refused)")
}
