//go:build linux && upstream

package upstream

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/cluster"
	"github.com/staged-installer/installer/e2e/kit"
)

const (
	gatekeeperSystem = "gatekeeper-system"
	gatekeeperServer = "gatekeeper-controller-manager"
	gatekeeperPods   = "control-plane=controller-manager"
	gatekeeperSecret = "Secret/gatekeeper-system/gatekeeper-webhook-server-cert"
	oldGatekeeper    = "3.22.2"
	newGatekeeper    = "3.23.0"

	// The constraint's kind exists only once Gatekeeper has made a CRD from the template.
	policy = `
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: forbiddenkey}
spec:
  crd: {spec: {names: {kind: ForbiddenKey}}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package forbiddenkey
      violation[{"msg": "the key is forbidden"}] { input.review.object.data.forbidden }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ForbiddenKey
metadata: {name: in-configmaps}
spec: {match: {kinds: [{apiGroups: [""], kinds: [ConfigMap]}]}}`

	// The constraint refuses this, through a webhook that fails open.
	violation = `{apiVersion: v1, kind: ConfigMap, metadata: {name: violation, namespace: default}, data: {forbidden: "yes"}}`
	// Gatekeeper itself refuses this, through its one webhook that fails closed.
	exemptNamespace = `{apiVersion: v1, kind: Namespace, metadata: {name: exempt, labels: {admission.gatekeeper.sh/ignore: "yes"}}}`
	plainNamespace  = `{apiVersion: v1, kind: Namespace, metadata: {name: plain}}`
)

// loadGatekeeper gives the locally built program the image names of both versions.
func loadGatekeeper(e *kit.Env) {
	const image = "docker.io/openpolicyagent/gatekeeper:v"
	e.Check(e.Cluster.LoadImage(e.Context(), cluster.Image{
		Names: []string{image + oldGatekeeper, image + newGatekeeper},
		Files: map[string]string{"/manager": kit.Bin("gatekeeper/gatekeeper")},
	}))
}

// loadGatekeeperHooks makes the image of a chart's hook Jobs, which is kubectl beside the chart's CRDs.
func loadGatekeeperHooks(e *kit.Env, version string) {
	dir := e.TempDir()
	e.Launch(e.Command("tar", "-xzf", gatekeeperChart(e.TB, version), "-C", dir)).Exits(0)
	crds, err := filepath.Glob(filepath.Join(dir, "gatekeeper", "crds", "*"))
	e.Check(err)
	files := map[string]string{"/kubectl": e.Cluster.Kubectl()}
	// conda-forge's kubectl needs no library, but is started by the dynamic loader.
	loaders, err := filepath.Glob("/lib*/ld-linux-*")
	e.Check(err)
	for _, loader := range loaders {
		files[loader] = loader
	}
	for _, crd := range crds {
		files["/crds/"+filepath.Base(crd)] = crd
	}
	e.Check(e.Cluster.LoadImage(e.Context(), cluster.Image{
		Names: []string{"docker.io/openpolicyagent/gatekeeper-crds:v" + version}, Files: files, Entrypoint: []string{"/kubectl"},
	}))
}

func gatekeeperChart(t testing.TB, version string) string {
	return published(t, "../charts/gatekeeper-"+version+".tgz")
}

// enforces asserts, with no wait first, that Gatekeeper is at a version, denies what it should, and allows the rest.
func enforces(e *kit.Env, version string) {
	e.Helper()
	e.Refused(violation, "[in-configmaps] the key is forbidden")
	e.Refused(exemptNamespace, `"check-ignore-label.gatekeeper.sh" denied the request`)
	e.Check(e.Try(plainNamespace, "All"))
	kit.Equal(e, "gates", e.Gates(""), map[string]string{})
	for _, pod := range runningPods(e, gatekeeperSystem, gatekeeperPods) {
		kit.Equal(e, "image", pod.Spec.Containers[0].Image, "openpolicyagent/gatekeeper:v"+version)
	}
}

// provesAll asserts that a run succeeds and proves each webhook, of which two fail open.
func provesAll(e *kit.Env, run *kit.Run, texts ...string) *kit.Run {
	e.Helper()
	return run.Exits(0, append(texts, "proven  webhooks check-ignore-label.gatekeeper.sh, mutation.gatekeeper.sh, validation.gatekeeper.sh")...)
}

// hurryCertificate saves two minutes of a first install. The server waits, ever longer, for the kubelet
// to mount the certificate that it has just stored, and a change to the pod makes the kubelet look at once.
func hurryCertificate(e *kit.Env, install *kit.Run) {
	e.Within(5*time.Minute, "the certificate is stored", func() bool { return install.Ended() || certificateIsStored(e) })
	syncGatekeeperPods(e)
}

func certificateIsStored(e *kit.Env) bool {
	secret := e.Find(gatekeeperSecret)
	return secret != nil && secret.Object["data"] != nil
}

func syncGatekeeperPods(e *kit.Env) {
	for _, pod := range e.Pods(gatekeeperSystem, "gatekeeper.sh/operation") {
		e.Patch("Pod/"+gatekeeperSystem+"/"+pod.Name, "metadata: {annotations: {sync: now}}")
	}
}

// uninstallsGatekeeper asserts that the uninstall leaves nothing that judges or blocks a write, and keeps the CRDs.
func uninstallsGatekeeper(e *kit.Env) {
	e.Helper()
	e.Installer("uninstall", "gatekeeper").Exits(0)
	for _, kind := range []string{"ValidatingWebhookConfiguration/", "MutatingWebhookConfiguration/", "Deployment/gatekeeper-system/"} {
		kit.Equal(e, "what is left of "+kind, len(e.List(kind)), 0)
	}
	e.Check(e.Try(violation, "All"))
	e.Check(e.Try(exemptNamespace, "All"))
	e.Get("CustomResourceDefinition/constrainttemplates.templates.gatekeeper.sh")
}

func TestGatekeeperFromItsChart(t *testing.T) {
	charts := map[string]string{oldGatekeeper: gatekeeperChart(t, oldGatekeeper), newGatekeeper: gatekeeperChart(t, newGatekeeper)}
	e := begin(t)
	loadGatekeeper(e)
	configs := map[string]kit.Config{}
	for version, chart := range charts {
		loadGatekeeperHooks(e, version)
		// There is no curl image for the chart's own probe. A busy machine must not make the webhook fail open.
		configs[version] = e.Config(`
- name: gatekeeper
  namespace: gatekeeper-system
  sources:
  - ref: ` + chart + `
    values: {replicas: 1, validatingWebhookTimeoutSeconds: 20, postInstall: {probeWebhook: {enabled: false}}}
  - ref: ` + e.File("policy.yaml", policy) + `
  verify: [{expect: denied, object: ` + violation + `}]`)
	}
	old, current := configs[oldGatekeeper], configs[newGatekeeper]

	install := old.Run("apply", "--create-namespace")
	hurryCertificate(e, install)
	t.Log("install:", provesAll(e, install).Took)
	enforces(e, oldGatekeeper)
	kit.Equal(e, "the post-install hook's label", e.Get("Namespace/" + gatekeeperSystem).GetLabels()["admission.gatekeeper.sh/ignore"], "no-self-managing")
	e.StoresNothing(func() { provesAll(e, old.Run("apply"), "nothing to do") })

	stop := e.Intrude(exemptNamespace)
	t.Log("upgrade:", provesAll(e, current.Run("apply"), "gatekeeper-update-crds-hook").Took)
	enforces(e, newGatekeeper)
	e.StoresNothing(func() { provesAll(e, current.Run("apply"), "nothing to do") })

	healthy := e.Installer("doctor", "-o", "json")
	healthy.Wait()
	e.Contains(healthy.Output(), `"findings"`)
	e.Lacks(healthy.Output(), "cold-start-deadlock")

	// For a moment after a kill, the pod still counts as Ready.
	e.Check(e.Cluster.KillContainer(e.Context(), 1, runningPods(e, gatekeeperSystem, gatekeeperPods)[0].Status.ContainerStatuses[0].ContainerID))
	t.Log("after a kill:", provesAll(e, current.Run("apply")).Took)
	enforces(e, newGatekeeper)

	// With no server the policy is silently off, and nobody can make a Namespace.
	e.Delete("Deployment/" + gatekeeperSystem + "/" + gatekeeperServer)
	e.Eventually("the server is gone", func() bool { return len(e.Pods(gatekeeperSystem, gatekeeperPods)) == 0 })
	e.Check(e.Try(violation, "All"))
	e.Refused(plainNamespace, "failed calling webhook")
	e.Installer("doctor").Exits(3, "validation.gatekeeper.sh", "check-ignore-label.gatekeeper.sh")
	t.Log("after a deletion:", provesAll(e, current.Run("apply")).Took)
	enforces(e, newGatekeeper)
	stop()

	uninstallsGatekeeper(e)
}
