//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func withFinalizer(manifest, finalizer string) string {
	return strings.Replace(manifest, "metadata: {", "metadata: {finalizers: ["+finalizer+"], ", 1)
}

func TestUninstallKeepsUserData(t *testing.T) {
	e, sample := begin(t)
	const runtimeHook = "ValidatingWebhookConfiguration/runtime.sample.test"
	release := mayRegister(withConversion(withVersions(sample, "v1", "v1beta1"))).Switch("REGISTERS", "runtime").Switch("DRAIN", "2s").
		With(withFinalizer(widget("shipped"), "sample.test/cleanup"))
	release.Apply()
	e.Create(widget("mine"))
	e.Get(runtimeHook)

	e.Installer("uninstall", e.Name).Exits(0, "uninstalled", "Left in the cluster", "can be read only as v1")
	e.Absent(runtimeHook, configHook, mutateHook, deployment, service, settings, secret, "Widget/default/shipped", "ClusterRole/sample-webhook", record, lease)
	kit.Equal(e, "stored revisions", countState(e), 0)
	uids := e.UIDs("Namespace/sample", widgetsCRD, "Widget/default/mine")
	e.StoresNothing(func() { e.Installer("uninstall", e.Name).Exits(0, "has no release sample") })

	release.Apply()
	kit.Equal(e, "UIDs after a reinstall", e.UIDs("Namespace/sample", widgetsCRD, "Widget/default/mine"), uids)
	settled(e, release)
}

func countState(e *kit.Env) (count int) {
	for _, stored := range e.List("Secret/installer-system/") {
		if strings.Contains(stored.GetName(), e.Name) {
			count++
		}
	}
	return count
}

func TestPurge(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	e.Create(withFinalizer(widget("mine"), "sample.test/cleanup"))
	e.Create(withFinalizer(widget("stuck"), "nobody.test/hold"))
	e.StoresNothing(func() {
		e.Installer("uninstall", e.Name, "--purge").Exits(2, "2  widgets.sample.test", "Namespace/sample", "--yes")
	})

	e.Installer("uninstall", e.Name, "--purge", "--yes", "--timeout", "15s").Exits(1, "Widget/default/stuck", "finalizer nobody.test/hold")
	e.Absent("Widget/default/mine")
	kit.Equal(e, "finalizers", e.Get("Widget/default/stuck").GetFinalizers(), []string{"nobody.test/hold"})

	e.Patch("Widget/default/stuck", "metadata: {finalizers: null}")
	e.Installer("uninstall", e.Name, "--purge", "--yes").Exits(0)
	e.Absent("Namespace/sample", widgetsCRD, record)
}

func TestUninstallOfADeadlockedRelease(t *testing.T) {
	e, sample := begin(t)
	guardDeletes(sample).Apply()
	stopWebhook(e)
	e.Kubectl("delete", "configmap", "-n", e.Name, "settings").Exits(1, "failed calling webhook")
	e.Installer("uninstall", e.Name).Exits(0)
	e.Absent(settings, configHook, record)
}
