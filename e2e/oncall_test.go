//go:build linux

package e2e

import (
	"encoding/base64"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/e2e/kit"
)

// It runs before the parallel tests, since this repair looks at the whole cluster.
func TestRepairOfAHelmReleaseNeedsNoArgument(t *testing.T) {
	e := kit.New(t, shared)
	chart := e.SampleChart().Set("colour=red")
	chart.Helm("install").Exits(0)
	awaitWebhook(e)
	deadlock(e)
	e.Refused(widget("valid"), "failed calling webhook")

	stop := e.Intrude(badConfigMap)
	e.Installer("repair", "--yes").Exits(0, "Source: Helm's record of sample/sample")
	stop()
	usable(e)
	kit.Equal(e, "the value that Helm was given", e.Field(settings, "data", "colour"), "red")
	// Helm 4 applies server-side, and would conflict with a field of the repair's.
	chart.Set("colour=green").Helm("upgrade").Exits(0)
	chart.Helm("uninstall", "--no-hooks").Exits(0)
	e.Absent(settings)
}

func TestOneStaleReplicaOfThreeIsNamed(t *testing.T) {
	e, sample := begin(t)
	release := withCertificateJobs(sample).Patch("Deployment/webhook", "spec: {replicas: 3}")
	release.Apply()

	// The pods read their certificate only at start. Two start again on a new one.
	e.Delete(secret)
	e.Create(job("name: renew", "", "/webhook make-cert && /webhook patch-ca"))
	e.Eventually("the certificate is renewed", func() bool { return e.Field("Job/sample/renew", "status", "succeeded") == "1" })
	pods := e.Pods("sample", "app=webhook")
	stale := "Pod/sample/" + pods[0].Name
	e.Installer("status", e.Name).Exits(3, "certificate-mismatch "+stale, "no pod has a good certificate")
	e.Delete("Pod/sample/"+pods[1].Name, "Pod/sample/"+pods[2].Name)
	e.Eventually("two new pods are Ready", func() bool {
		now := e.Pods("sample", "app=webhook")
		gone := !slices.ContainsFunc(now, func(pod corev1.Pod) bool { return pod.UID == pods[1].UID || pod.UID == pods[2].UID })
		return gone && e.Field(deployment, "status", "readyReplicas") == "3"
	})

	e.StoresNothing(func() {
		e.Installer("status", e.Name).Exits(3, "certificate-mismatch "+stale, "kubectl delete -n sample Pod "+pods[0].Name)
		// It is found whether or not the API server happens to call that pod.
		e.Installer("repair", "--webhook", "config."+e.Name+".test").Exits(2, "restart", stale, "add --yes")
		mismatches := 0
		for _, finding := range release.Run("doctor", "-o", "json").Exits(3, stale).JSON().Findings {
			if finding.Code == "certificate-mismatch" {
				mismatches++
			}
		}
		kit.Equal(e, "pods that are named", mismatches, 1)
	})
	release.Apply("restart", stale)
	settled(e, release)

	e.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: sample-old},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sample-old}, subjects: [{kind: User, name: sample-old}]}`)
	e.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sample-old}, rules: [
		{apiGroups: ["*"], resources: ["*"], verbs: [list, patch]}, {apiGroups: [""], resources: [secrets, services, configmaps, serviceaccounts], verbs: [get, create]},
		{apiGroups: [sample.test, batch, apps, rbac.authorization.k8s.io, apiextensions.k8s.io], resources: ["*"], verbs: [get, create]}]}`)
	e.As(e.Name + "-old")
	e.Installer("status", e.Name).Exits(0, "not-checked", "pods/portforward")
}

func TestWebhookThatFailsOpenWithAWrongCA(t *testing.T) {
	e, sample := begin(t)
	open := withCertificateJobs(sample).Without(widgetHook, mutateHook).
		Patch(configHook, "webhooks: [{name: config.sample.test, failurePolicy: Ignore}]")
	open.Apply("twin", "proven")
	e.StoresNothing(func() { open.Apply("nothing to do", "proven") })
	e.Patch(configHook, "webhooks: [{name: config.sample.test, clientConfig: {caBundle: "+anotherCA(e)+"}}]")
	e.Eventually("it lets everything pass", func() bool { return e.Try(badConfigMap, "All") == nil })
	open.Run("doctor").Exits(3, "1 server down", "certificate-mismatch", "unchecked: writes to configmaps")
	open.Run("apply", "--timeout", "8s").Exits(1, "x509")
}

func anotherCA(e *kit.Env) string {
	pem, _, err := cert.GenerateSelfSignedCertKey("another", nil, nil)
	e.Check(err)
	return base64.StdEncoding.EncodeToString(pem)
}
