//go:build linux

package e2e

import (
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// mayRegister lets the sample's account make and delete any webhook configuration.
func mayRegister(r kit.Release) kit.Release {
	return r.With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample-registrar}, rules: [{verbs: ["*"],
		apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]}]}`).
		With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: sample-registrar},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sample-registrar}, subjects: [{kind: ServiceAccount, name: webhook, namespace: sample}]}`)
}

// registering gives the sample the shape of Kyverno: it ships no webhook, registers them once it is Ready, and removes them as it stops.
func registering(r kit.Release) kit.Release {
	return mayRegister(r).Without(configHook, widgetHook, mutateHook).
		Switch("REGISTERS", "config widgets defaults").Switch("REGISTER_AFTER", "2s").Switch("UNREGISTERS", "true")
}

func TestWebhooksThatPodsRegisterAreProvenAndMissed(t *testing.T) {
	e, sample := begin(t)
	// That is longer than pods get whose account only may register some.
	release := registering(sample).Switch("REGISTER_AFTER", "8s")
	release.Apply("proven  webhooks config.sample.test, defaults.sample.test, widgets.sample.test")
	settled(e, release)

	stopWebhook(e)
	e.Absent(configHook, widgetHook, mutateHook)
	e.Check(e.Try(badWidget, "All"))
	e.Installer("status", e.Name).Exits(3, "webhook widgets.sample.test: gone with its server")
	release.Run("plan").Exits(0, "webhook-gone", "at 0 replicas")
	release.Apply("proven")
	settled(e, release)
}

func TestUpgradeThatTakesAWebhookDownIsRolledBack(t *testing.T) {
	e, sample := begin(t)
	sample = sample.Patch("Deployment/webhook", "spec: {strategy: {type: Recreate}}")
	sample.Apply()
	broken := sample.Switch("NEEDS_COLOUR", "none")
	broken.Run("apply", "--rollback-on-failure=false", "--timeout", "10s").Exits(1, "timed out")
	e.Refused(badWidget, "failed calling webhook")
	// The record remembers that the webhook answered before the first attempt.
	broken.Run("apply", "--timeout", "30s").Exits(1, "no longer answers", "rolled back")
	settled(e, sample)
}

func TestOpenConnectionDoesNotHideAWrongPort(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	wrong := sample.Patch("Service/webhook", "spec: {ports: [{port: 443, targetPort: 9}]}")
	wrong.Run("apply", "--timeout", "10s").Exits(1, "connection refused", "rolled back")
	settled(e, sample)
}
