//go:build linux && upstream

package upstream

import (
	"fmt"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// This lives here because it needs a cluster of its own.
func TestSampleOnTwoNodes(t *testing.T) {
	e := beginWith(t, 2)
	e.Sample().Patch("Deployment/webhook", `spec: {replicas: 2, template: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: webhook}}}]}}}}}`).Apply("proven")
	nodes := map[string]bool{}
	for _, pod := range e.Pods("sample", "") {
		nodes[pod.Spec.NodeName] = true
	}
	kit.Equal(e, "nodes", fmt.Sprint(nodes), "map[node1:true node2:true]")
}
