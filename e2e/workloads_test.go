//go:build linux

package e2e

import (
	"encoding/base64"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/e2e/kit"
)

// plain is a release with one workload that has no readiness probe, and no webhook.
func plain(e *kit.Env, kind, spec, image, script string) kit.Release {
	return e.Empty().With(`{apiVersion: v1, kind: Namespace, metadata: {name: sample}}`).With(`
apiVersion: apps/v1
kind: ` + kind + `
metadata: {name: app, namespace: sample}
spec:
  ` + spec + `
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{name: app, image: '` + image + `', imagePullPolicy: Never, command: [sh, -c, '` + script + `']}]`)
}

func TestPodThatDiesAfterItsStartIsNotReady(t *testing.T) {
	e, _ := begin(t)
	run := plain(e, "Deployment", "", kit.SampleImage, "sleep 1; exit 7").Run("apply")
	e.Eventually("the pod has crashed twice, or the run is over", func() bool {
		pods := e.Pods("sample", "app=app")
		return run.Ended() || (len(pods) > 0 && len(pods[0].Status.ContainerStatuses) > 0 && pods[0].Status.ContainerStatuses[0].RestartCount > 0)
	})
	run.StopAt("exit code 7").Exits(1)
}

func TestStatefulSetGetsPastABadImageAndTellsOfOldPods(t *testing.T) {
	e, _ := begin(t)
	plain(e, "StatefulSet", "", kit.SampleImage, "sleep 1000").Apply()
	plain(e, "StatefulSet", "", "images.test/typo:1", "sleep 1000").Run("apply").StopAt("ErrImageNeverPull").Exits(1)
	plain(e, "StatefulSet", "", kit.SampleImage, "sleep 2000").Apply("holds up the rollout")

	pod := e.UIDs("Pod/sample/app-0")
	plain(e, "StatefulSet", "updateStrategy: {type: OnDelete}", kit.SampleImage, "sleep 3000").Apply("rollout-manual", "1 of 1 pods")
	kit.Equal(e, "the old pod", e.UIDs("Pod/sample/app-0"), pod)
}

func TestRaisedQuotaIsUsedInTheSameRun(t *testing.T) {
	e, _ := begin(t)
	release := func(quota string, names ...string) kit.Release {
		r := e.Empty().With(`{apiVersion: v1, kind: Namespace, metadata: {name: sample}}`).
			With(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: sample}, spec: {hard: {secrets: "` + quota + `"}}}`)
		for _, name := range names {
			r = r.With(`{apiVersion: v1, kind: Secret, metadata: {name: ` + name + `, namespace: sample}}`)
		}
		return r
	}
	// The quota's controller may have counted from a cache that lacked the newest Secrets. A delete makes it count again.
	awaitUsedUp := func(secrets string) {
		e.Eventually("the quota is used up", func() bool {
			err := e.Try(`{apiVersion: v1, kind: Secret, metadata: {name: spare, namespace: sample}}`)
			if err == nil {
				e.Delete("Secret/sample/spare")
			}
			return contains(err, "exceeded quota") && e.Field("ResourceQuota/sample/quota", "status", "used", "secrets") == secrets
		})
	}
	release("1", "a").Apply()
	awaitUsedUp("1")
	release("3", "a", "b", "c").Apply()
	awaitUsedUp("3")
	// At the limit, a successor needs the room of the object that it follows.
	release("3", "a", "b", "d").Apply("needs what it holds")
}

// withNewCertificate ships a certificate that the pod reads only at its start.
func withNewCertificate(e *kit.Env, r kit.Release) kit.Release {
	certificate, key, err := cert.GenerateSelfSignedCertKey(e.Expand("webhook.sample.svc"), nil, nil)
	e.Check(err)
	ca := base64.StdEncoding.EncodeToString(certificate)
	r = withShippedRules(r).Switch("CERT_DIR", "/certs").Switch("DRAIN", "3s").
		Container("volumeMounts: [{name: certs, mountPath: /certs}]").
		Patch("Deployment/webhook", "spec: {template: {spec: {volumes: [{name: certs, secret: {secretName: certificate}}]}}}").
		Patch("Secret/certificate", "data: {tls.crt: "+ca+", tls.key: "+base64.StdEncoding.EncodeToString(key)+"}")
	for configuration, name := range map[string]string{configHook: "config", widgetHook: "widgets", mutateHook: "defaults"} {
		r = r.Patch(configuration, "webhooks: [{name: "+name+".sample.test, clientConfig: {caBundle: "+ca+"}}]")
	}
	return r
}

func TestNewCertificateIsSwappedInWithNoFailedRequest(t *testing.T) {
	e, sample := begin(t)
	withNewCertificate(e, sample).Apply()
	old, next := e.PodNames("sample")[0], withNewCertificate(e, sample)
	stop := keepsServing(e)
	stopWatching := e.Repeat(20*time.Millisecond, func() {
		if err := e.Try(widget("client"), "All"); contains(err, "x509") {
			e.Errorf("a client met the wrong certificate: %v", err)
		}
	})
	next.Apply("trust", "to roll its pods")
	stop()
	stopWatching()
	kit.Equal(e, "the old pod runs", slices.Contains(e.RunningPods("sample", ""), old), false)
	settled(e, next)
}
