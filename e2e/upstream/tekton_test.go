//go:build linux && upstream

package upstream

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestTektonInstallAndDeadlock(t *testing.T) {
	manifest := tektonManifest(t, "v1.15.0")
	e := begin(t)
	loadTekton(e, manifest)
	settled := func() {
		e.Helper()
		usable(e)
		pods := e.PodNames(namespace)
		e.StoresNothing(func() { installer(e, "apply", manifest).Exits(0, "nothing to do") })
		kit.Equal(e, "pods", e.PodNames(namespace), pods)
	}

	writes := e.Writes(func() { t.Log("cold install:", installer(e, "apply", manifest).Exits(0).Took) })
	settled()
	if requests := e.Requests(func() { installer(e, "apply", manifest).Exits(0) }); len(requests) > 30 {
		t.Errorf("with nothing to do, %d requests", len(requests))
	}
	e.Installer("doctor").Exits(0, "webhook-cycle")
	e.InOrder(writes, "customresourcedefinitions", "configmaps", "deployments", kit.Arming)

	deadlock(e, 3)
	e.Kubectl("apply", "--server-side", "--dry-run=server", "-f", manifest).Exits(1, `failed calling webhook "config.webhook.pipeline.tekton.dev"`)
	e.StoresNothing(func() {
		installer(e, "plan", manifest).Exits(0, "deadlocked: webhook config.webhook.pipeline.tekton.dev → Service/tekton-pipelines/tekton-pipelines-webhook → "+
			webhook+" → "+defaults+" → webhook config.webhook.pipeline.tekton.dev")
	})
	stop := e.Intrude(badConfigMap)
	writes = e.Writes(func() { t.Log("out of the deadlock:", installer(e, "apply", manifest).Exits(0).Took) })
	restarts := slices.DeleteFunc(writes, func(r kit.Request) bool {
		return r.Verb != "delete" || !strings.HasPrefix(r.ObjectRef.Name, webhookName)
	})
	kit.Equal(e, "pod restarts", len(restarts), 1)
	settled()

	// Tekton's own certificate handling, and an HPA that leaves a workload at zero alone.
	e.StopPods(namespace, webhookName, webhookPods)
	for _, configMap := range e.List("ConfigMap/tekton-pipelines/") {
		e.Delete("ConfigMap/tekton-pipelines/" + configMap.GetName())
	}
	e.Delete("Secret/tekton-pipelines/webhook-certs")
	installer(e, "apply", manifest).Exits(0)
	stop()
	settled()

	e.Delete("Namespace/tekton-pipelines")
	installer(e, "apply", manifest).Exits(0)
	usable(e)
}

func TestTektonInstalledByKubectl(t *testing.T) {
	manifest := tektonManifest(t, "v1.15.0")
	e := begin(t)
	theirs := e.File("theirs.yaml", strings.Replace(mirrored(e, manifest), `enable-api-fields: "beta"`, `enable-api-fields: "alpha"`, 1))
	loadTekton(e, theirs)
	e.Kubectl("apply", "-f", theirs).Exits(0)
	e.Kubectl("rollout", "status", "deployment", "-n", namespace).Exits(0)
	e.Eventually("the webhook answers", func() bool { return e.Try(badTask, "All") != nil })
	deadlock(e, 0)
	e.Kubectl("apply", "-f", theirs).Exits(1, "failed calling webhook")

	stop := e.Intrude(badConfigMap)
	e.Installer("repair", "-f", manifest).Exits(0)
	stop()
	usable(e)
	kit.Equal(e, "the feature flag", e.Field(flags, "data", "enable-api-fields"), "alpha")
	e.Lacks(e.Field(webhook, "spec"), "ghcr.io")

	deadlock(e, 0)
	e.Refused(task("name: valid"), "failed calling webhook")
	// The mirror stands in for Tekton's own download site.
	repair := e.Command(kit.Bin("installer"), "repair", "--yes")
	repair.Env = append(repair.Env, "INSTALLER_MIRROR="+fillMirror(e, map[string]string{tektonReleases + "pipeline/previous/v1.15.0/release.yaml": manifest}))
	stop = e.Intrude(badConfigMap)
	e.Launch(repair).Exits(0, "Source: tekton-pipelines@v1.15.0")
	stop()
	usable(e)

	installer(e, "apply", manifest).Exits(2, `"enable-api-fields": "alpha"`, "{from: ghcr.io/tektoncd, to: mirror.test/tekton}")
	pods := e.PodNames(namespace)
	installer(e, "apply", theirs).Exits(0, "adopt")
	kit.Equal(e, "pods after adoption", e.PodNames(namespace), pods)
	e.StoresNothing(func() { installer(e, "apply", theirs).Exits(0) })
}

func TestTektonUpgradeAndRollback(t *testing.T) {
	old, current := tektonManifest(t, "v1.9.1"), tektonManifest(t, "v1.15.0")
	e := begin(t)
	loadTekton(e, old, current)
	installer(e, "apply", old).Exits(0)
	e.Create(task("name: mine"))
	data := []string{"Task/default/mine", usable(e)}
	uids := e.UIDs(data...)
	e.Patch(flags, "data: {enable-api-fields: alpha}")
	isAt := func(version string) {
		e.Helper()
		usable(e)
		kit.Equal(e, "version", e.Field("ConfigMap/tekton-pipelines/pipelines-info", "data", "version"), version)
		kit.Equal(e, "UIDs of the Task and TaskRun", e.UIDs(data...), uids)
		kit.Equal(e, "the hand edit", e.Field(flags, "data", "enable-api-fields"), "alpha")
	}

	comment := installer(e, "plan", current, "-o", "markdown").Exits(0, "v1.9.1 → v1.15.0", "**New rights**", "descriptions changed").Stdout()
	if head, _, _ := strings.Cut(comment, "<details>"); strings.Count(head, "\n") > 40 || len(comment) >= 60_000 {
		t.Errorf("the comment has %d characters, and before its folds:\n%s", len(comment), head)
	}

	var created, retried atomic.Int32
	stop := e.Repeat(100*time.Millisecond, func() {
		if created.Add(1); e.Try(task("generateName: client-")) != nil {
			retried.Add(1)
			if err := e.Try(task("generateName: client-")); err != nil {
				t.Errorf("a client's retry failed: %v", err)
			}
		}
	})
	t.Log("in place:", installer(e, "apply", current).Exits(0, `enable-api-fields: "alpha"`).Took)
	stop()
	if retried.Load() > 1 {
		t.Errorf("%d of %d creates failed; only the one in flight when the old pod is killed may", retried.Load(), created.Load())
	}
	isAt("v1.15.0")
	e.Installer("rollback", "pipelines").Exits(0)
	isAt("v1.9.1")

	renewed := []string{webhook, "Deployment/tekton-pipelines/tekton-pipelines-controller", flags, defaults}
	before := e.UIDs(renewed...)
	stopTasks, stopConfig := e.Intrude(badTask), e.Intrude(badConfigMap)
	t.Log("by replacement:", installer(e, "apply", current, "--strategy", "replace").Exits(0).Took)
	for i, uid := range e.UIDs(renewed...) {
		kit.Equal(e, renewed[i]+" is new", uid != before[i], true)
	}
	isAt("v1.15.0")
	e.Installer("rollback", "pipelines", "--strategy", "replace").Exits(0)
	stopTasks()
	stopConfig()
	isAt("v1.9.1")

	e.Installer("uninstall", "pipelines").Exits(0)
	kit.Equal(e, "UIDs after the uninstall", e.UIDs(data...), uids)
}
