//go:build linux

package e2e

import (
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// Real operators reach their other parts by a Service's name.
func TestPodsResolveServices(t *testing.T) {
	e, _ := begin(t)
	const pod = "Pod/default/sample"
	e.Create(`{apiVersion: v1, kind: Pod, metadata: {name: sample, namespace: default}, spec: {restartPolicy: OnFailure,
		containers: [{name: ask, image: "` + kit.SampleImage + `", command: [sh, -c, nslookup -type=a kubernetes.default.svc.cluster.local]}]}}`)
	defer e.Delete(pod)
	e.Eventually("the name resolves", func() bool { return e.Field(pod, "status", "phase") == "Succeeded" })
	e.Kubectl("logs", "-n", "default", e.Name).Exits(0, e.Field("Service/default/kubernetes", "spec", "clusterIP")+"\n")
}
