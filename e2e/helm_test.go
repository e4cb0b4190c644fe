//go:build linux

package e2e

import (
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestReleaseOfTheRealHelmIsTakenOver(t *testing.T) {
	e, plain := beginChart(t)
	chart := plain.Set("colour=red")
	chart.Helm("install", "--wait").Exits(0)
	awaitWebhook(e)
	pod := "Pod/sample/" + e.Pods("sample", "app=webhook")[0].Name
	values, uids, hooks := generated(e), e.UIDs(pod, deployment, secret, password), startedJobs(e)
	defer neverRefused(e)()

	e.StoresNothing(func() { plain.Run("apply").Exits(2, "colour: red") })
	chart.Apply("still-managed")
	chart.Run("apply", "--adopt").Exits(0, "retires Helm's record")
	chart.Helm("uninstall").Exits(1, "not found")
	chartSettled(e, chart)
	kit.Equal(e, "the password and the certificate are kept", generated(e) == values, true)
	kit.Equal(e, "UIDs", e.UIDs(pod, deployment, secret, password), uids)
	kit.Equal(e, "the Deployment's revision", e.Get(deployment).GetAnnotations()["deployment.kubernetes.io/revision"], "1")
	kit.Equal(e, "restarts", e.Pods("sample", "app=webhook")[0].Status.ContainerStatuses[0].RestartCount, 0)
	kit.Equal(e, "hooks", startedJobs(e), hooks)

	plain.Set("prepare=echo not $((6 * 7)); exit 1").Run("apply").Exits(1, "pre-upgrade hook", "Job/sample/prepare", "not 42")
	kit.Equal(e, "the colour after the failed hook", e.Field(settings, "data", "colour"), "red")
}

// The objects keep the installer's label, and Helm draws a new certificate that no pod loads.
func TestReleaseThatWentBackToHelmIsRepaired(t *testing.T) {
	e, chart := beginChart(t)
	chart.Helm("install", "--wait").Exits(0)
	chart.Run("apply", "--adopt").Exits(0)
	e.Kubectl("label", "secret", "-n", e.Name, "-l", "owner=staged-installer", "owner=helm", "--overwrite").Exits(0)
	e.Delete(record)
	chart.Helm("upgrade", "--take-ownership", "--server-side=false").Exits(0)
	e.Eventually("the certificate is refused", func() bool { return contains(e.Try(badWidget, "All"), "x509") })

	e.Installer("repair", "--yes", "--webhook", e.Expand("widgets.sample.test")).Exits(0, "restart")
	e.Refused(badWidget, "spec.size must be at least 1")
}
