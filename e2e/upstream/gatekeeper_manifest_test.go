//go:build linux && upstream && operators

package upstream

import (
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestOperatorGatekeeperFromItsManifest(t *testing.T) {
	manifests := map[string]string{}
	for _, version := range []string{oldGatekeeper, newGatekeeper} {
		manifests[version] = published(t, "gatekeeper/v"+version+".yaml")
	}
	e := begin(t)
	loadGatekeeper(e)
	// The policy is a release of its own here. The patch is there because the cluster has no registry.
	at := func(version string) kit.Config {
		return e.Config(`
- name: gatekeeper
  sources: [{ref: ` + manifests[version] + `}]
  patches:
  - target: {kind: Deployment}
    patch: "spec: {template: {spec: {containers: [{name: manager, imagePullPolicy: Never}]}}}"
- name: policy
  sources: [{ref: ` + e.File("policy.yaml", policy) + `}]
  dependsOn: [gatekeeper]
  verify: [{expect: denied, object: ` + violation + `}]`)
	}
	old, current := at(oldGatekeeper), at(newGatekeeper)

	t.Log("install:", provesAll(e, old.Run("apply")).Took)
	enforces(e, oldGatekeeper)
	e.StoresNothing(func() { old.Run("apply").Exits(0, "nothing to do") })
	e.Installer("doctor").Exits(0)

	certificate := e.Field(gatekeeperSecret, "data", "tls.crt")
	stop := e.Intrude(exemptNamespace)
	t.Log("upgrade:", provesAll(e, current.Run("apply")).Took)
	stop()
	enforces(e, newGatekeeper)
	kit.Equal(e, "the certificate is kept", certificate != "" && e.Field(gatekeeperSecret, "data", "tls.crt") == certificate, true)
	e.StoresNothing(func() { current.Run("apply").Exits(0, "nothing to do") })

	e.Installer("uninstall", "gatekeeper").Exits(2, "policy")
	e.Installer("uninstall", "policy").Exits(0)
	uninstallsGatekeeper(e)
}
