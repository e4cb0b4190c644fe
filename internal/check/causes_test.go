package check_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

func TestCauseOfADeadServer(t *testing.T) {
	for _, test := range []struct {
		fault          webhook.Fault
		pod, text, fix string
		cure           check.Cure
	}{
		{webhook.NoEndpoints, "", "scaled to 0", "kubectl scale --replicas=1 -n a Deployment.apps hook", check.Act},
		{webhook.NoEndpoints, "containerStatuses: [{name: c, image: 'x:1', state: {waiting: {reason: ImagePullBackOff}}}]",
			"image x:1", "kubectl set image -n a Deployment.apps hook c=IMAGE", check.None},
		{webhook.NoEndpoints, "containerStatuses: [{name: c, lastState: {terminated: {exitCode: 3}}}]",
			"exit code 3", "kubectl logs --previous -n a hook-1 -c c", check.Restore},
		{webhook.NoEndpoints, "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no room}]", "no room", "kubectl describe -n a Pod hook-1", check.Restore},
		{webhook.Timeout, "", "firewall", "--allow tcp:443", check.Act},
		{webhook.AddressNotAllowed, "", "EKS", `kubectl patch -n a Deployment.apps hook -p '{"spec":{"template":{"spec":{"hostNetwork":true`, check.None},
		{webhook.NoAgent, "", "konnectivity", "k8s-app=konnectivity-agent", check.None},
		{webhook.ProxyFailed, "", "k3s", "kubectl get networkpolicy -n a", check.Act},
	} {
		var workload object.Object
		server := check.Server{Address: webhook.Address{Service: object.NewRef(object.Service, "a", "hook"), Port: 443}, Workloads: []*object.Object{&workload}}
		if err := workload.UnmarshalJSON([]byte(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "a", "name": "hook"}, "spec": {"replicas": 0}}`)); err != nil {
			t.Fatal(err)
		}
		if test.pod != "" {
			server.Pods = make([]corev1.Pod, 1)
			if err := yaml.Unmarshal([]byte("{metadata: {namespace: a, name: hook-1}, status: {"+test.pod+"}}"), &server.Pods[0]); err != nil {
				t.Fatal(err)
			}
		}
		if got := server.Cause(test.fault); !strings.Contains(got.Text, test.text) || !strings.Contains(got.Fix, test.fix) || got.Cure != test.cure {
			t.Errorf("%s %s: got %+v", test.fault, test.pod, got)
		}
	}
}
