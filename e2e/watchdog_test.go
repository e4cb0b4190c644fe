//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// This test runs alone, since a watchdog repairs whatever is down.
func TestDeployedWatchdogEndsADeadlock(t *testing.T) {
	e := kit.New(t, shared)
	kubectlInstall(e, e.Sample(), "--server-side")
	e.Patch(settings, "data: {greeting: edited}")
	checkout := e.Checkout("sample-watchdog")
	checkout.Replace("deploy/watchdog/watchdog.yaml", `"--listen=:8080"`, `"--listen=:8080", --after=4s, --interval=2s`)
	checkout.Apply("watchdog")
	t.Cleanup(func() {
		e.Delete("Deployment/sample-watchdog/watchdog")
		e.Eventually("the watchdogs have stopped", func() bool { return len(e.RunningPods("sample-watchdog", "")) == 0 })
	})
	e.Eventually("both are Ready, and have a copy", func() bool {
		return e.Field("Deployment/sample-watchdog/watchdog", "status", "readyReplicas") == "2" && len(e.List("Secret/sample-watchdog/")) > 0
	})

	deadlock(e)
	stop := e.Intrude(badConfigMap)
	reasons := func() (all string) {
		for _, event := range e.List("Event/sample/") {
			all += fmt.Sprint(event.Object["reason"], ": ", event.Object["message"], "\n")
		}
		return all
	}
	e.Eventually("the cure is told of", func() bool {
		e.Lacks(reasons(), "CannotRepair: preflight", "RepairFailed")
		return strings.Contains(reasons(), "Repaired: ")
	})
	stop()
	usable(e)
	e.Contains(reasons(), "ServerDown: ", "create ConfigMap/sample/settings")
	kit.Equal(e, "the value that was live", e.Field(settings, "data", "greeting"), "edited")
	e.Lacks(checkout.Log(), "forbidden")
	// The install's own tool meets no conflict.
	e.Kubectl("apply", "--server-side", "-f", e.Sample().Setting("colour", "red").Only("ConfigMap/settings").File()).Exits(0)

	guard{e, []string{strings.Replace(rule("CREATE", "pods", e), e.Name, checkout.Namespace, 1)}}.create()
	e.Installer("doctor").Exits(3, "watchdog-guarded Deployment/sample-watchdog/watchdog", "outside the cluster")
}
