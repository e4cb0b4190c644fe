//go:build linux

package kit

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Gates returns the match conditions of the webhooks whose configuration's name holds the text, by webhook.
func (e *Env) Gates(text string) map[string]string {
	e.Helper()
	gates := map[string]string{}
	for _, o := range slices.Concat(e.List("ValidatingWebhookConfiguration/"), e.List("MutatingWebhookConfiguration/")) {
		webhooks, _, _ := unstructured.NestedSlice(o.Object, "webhooks")
		for _, webhook := range webhooks {
			fields := webhook.(map[string]any)
			conditions, _, _ := unstructured.NestedSlice(fields, "matchConditions")
			for _, condition := range conditions {
				if strings.Contains(o.GetName(), e.Expand(text)) {
					gates[fields["name"].(string)] += condition.(map[string]any)["expression"].(string)
				}
			}
		}
	}
	return gates
}

// Pods returns the pods in a namespace that a label selector picks.
func (e *Env) Pods(namespace, selector string) []corev1.Pod {
	e.Helper()
	pods, err := e.Typed.CoreV1().Pods(e.Expand(namespace)).List(context.Background(), metav1.ListOptions{LabelSelector: selector})
	e.Check(err)
	return pods.Items
}

// RunningPods names the pods that a selector picks and that can still answer. One that has stopped is listed for a moment longer.
func (e *Env) RunningPods(namespace, selector string) (names []string) {
	e.Helper()
	for _, pod := range e.Pods(namespace, selector) {
		if slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool { return status.State.Running != nil }) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// PodNames returns the names of the pods in a namespace.
func (e *Env) PodNames(namespace string) []string {
	e.Helper()
	var names []string
	for _, pod := range e.Pods(namespace, "") {
		names = append(names, pod.Name)
	}
	return names
}

// StopPods scales a Deployment to zero, and waits until its pods are gone: until then they still answer.
func (e *Env) StopPods(namespace, deployment, selector string) {
	e.Helper()
	e.Patch("Deployment/"+namespace+"/"+deployment, "spec: {replicas: 0}")
	e.Eventually("the pods are gone", func() bool { return len(e.Pods(namespace, selector)) == 0 })
}

// AwaitCrashes waits until a pod has been restarted that often, and is backing off again.
func (e *Env) AwaitCrashes(namespace, selector string, restarts int32) {
	e.Helper()
	e.Eventually("the pod crashes", func() bool {
		return slices.ContainsFunc(e.Pods(namespace, selector), func(pod corev1.Pod) bool {
			statuses := pod.Status.ContainerStatuses
			return len(statuses) > 0 && statuses[0].RestartCount >= restarts && statuses[0].State.Running == nil &&
				(statuses[0].State.Terminated != nil || statuses[0].LastTerminationState.Terminated != nil)
		})
	})
}
