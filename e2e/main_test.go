//go:build linux

// Package e2e drives the built installer against the sample release on a real cluster.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/cluster"
	"github.com/staged-installer/installer/e2e/kit"
)

var shared *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Init()
	flag.Parse()
	if testing.Short() {
		return // Every test here needs the cluster.
	}
	err := kit.Prepare(context.Background(), "e2e-inputs")
	if kubeconfig := os.Getenv("E2E_KUBECONFIG"); err == nil && kubeconfig != "" {
		shared, err = kit.BorrowCluster(context.Background(), kubeconfig, os.Getenv("E2E_LOAD_IMAGE"))
	} else if err == nil {
		shared, err = kit.StartSharedCluster(context.Background())
	}
	code := 1
	if err == nil {
		code = m.Run()
		err = shared.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// begin gives a test its own copy of the sample, and lets it run beside the others.
func begin(t *testing.T) (*kit.Env, kit.Release) {
	t.Parallel()
	e := kit.New(t, shared)
	return e, e.Sample()
}

const (
	settings   = "ConfigMap/sample/settings"
	logging    = "ConfigMap/sample/logging"
	deployment = "Deployment/sample/webhook"
	service    = "Service/sample/webhook"
	secret     = "Secret/sample/certificate"
	widgetsCRD = "CustomResourceDefinition/widgets.sample.test"
	configHook = "ValidatingWebhookConfiguration/config.sample.test"
	widgetHook = "ValidatingWebhookConfiguration/widgets.sample.test"
	mutateHook = "MutatingWebhookConfiguration/defaults.sample.test"
	record     = "Secret/installer-system/staged-installer.sample"
	lease      = "Lease/installer-system/staged-installer.sample"

	badConfigMap = `{apiVersion: v1, kind: ConfigMap, data: {colour: plaid},
		metadata: {name: bad-sample, namespace: default, labels: {app.kubernetes.io/part-of: sample}}}`
	badWidget = `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: bad, namespace: default}, spec: {size: 0}}`
)

func widget(name string) string {
	return `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: ` + name + `, namespace: default}, spec: {size: 1}}`
}

func configMap(name, data string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `, namespace: sample}, data: {` + data + `}}`
}

// job runs a shell script once. Metadata holds its name, and spec any further fields.
func job(metadata, spec, script string) string {
	return `
apiVersion: batch/v1
kind: Job
metadata: {namespace: sample, ` + metadata + `}
spec:
  backoffLimit: 0
  ` + spec + `
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: webhook
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: job
        image: ` + kit.SampleImage + `
        command: [sh, -c, '` + script + `']
        env: [{name: RELEASE, value: sample}, {name: SHIPPED_RULES, value: "true"}]
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}`
}

// withShippedRules moves the rules from the program into the manifest.
func withShippedRules(r kit.Release) kit.Release {
	rule := func(name, group, resource string) string {
		return fmt.Sprintf("webhooks: [{name: %s.sample.test, rules: [{apiGroups: [%q], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [%s]}]}]", name, group, resource)
	}
	return r.Switch("SHIPPED_RULES", "true").
		Patch(configHook, rule("config", "", "configmaps")).
		Patch(widgetHook, rule("widgets", "sample.test", "widgets")).
		Patch(mutateHook, rule("defaults", "sample.test", "widgets"))
}

// withCertificateJobs gives the sample the shape of ingress-nginx.
func withCertificateJobs(r kit.Release) kit.Release {
	return withShippedRules(r).Without("Secret/certificate").Switch("CERT_DIR", "/certs").
		Container("volumeMounts: [{name: certs, mountPath: /certs}]").
		Patch("Deployment/webhook", "spec: {template: {spec: {volumes: [{name: certs, secret: {secretName: certificate}}]}}}").
		With(job("name: make-cert", "ttlSecondsAfterFinished: 0", "/webhook make-cert")).
		With(job("name: patch-ca", "ttlSecondsAfterFinished: 0", "/webhook patch-ca"))
}

// usable asserts, with no wait, that the webhooks judge for everyone.
func usable(e *kit.Env) {
	e.Helper()
	e.Refused(badWidget, "spec.size must be at least 1")
	e.Refused(badConfigMap, `colour "plaid" is not one of`)
	e.Check(e.Try(widget("good"), "All"))
	kit.Equal(e, "gates", e.Gates("sample"), map[string]string{})
}

// settled asserts that the release is usable, and that another apply has nothing to store.
func settled(e *kit.Env, r kit.Release, args ...string) {
	e.Helper()
	usable(e)
	e.StoresNothing(func() { r.Run("apply", args...).Exits(0, "nothing to do") })
}

func stopWebhook(e *kit.Env) {
	e.Helper()
	e.StopPods("sample", "webhook", "app=webhook")
}

// deadlock makes the pod crash for lack of a ConfigMap that cannot be made for lack of the pod.
func deadlock(e *kit.Env) {
	e.Helper()
	stopWebhook(e)
	e.Delete(settings)
	e.Patch(deployment, "spec: {replicas: 1}")
	e.AwaitCrashes("sample", "app=webhook", 0)
}

// kubectlInstall installs the sample as people do today.
func kubectlInstall(e *kit.Env, r kit.Release, args ...string) {
	e.Helper()
	e.Kubectl(append([]string{"apply", "-f", r.File()}, args...)...).Exits(0)
	awaitWebhook(e)
}

func awaitWebhook(e *kit.Env) {
	e.Helper()
	e.Eventually("the webhook answers", func() bool {
		return contains(e.Try(badConfigMap, "All"), "denied") && contains(e.Try(badWidget, "All"), "denied")
	})
}

func contains(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }

// acceptLosses lets a take-over change what runs.
const acceptLosses = "--skip-check=adoption-changes-settings"
