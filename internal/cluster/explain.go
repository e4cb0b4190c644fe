package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	explainedPods = 2
	logLines      = 10
	logBytes      = 4096
	// explainPatience bounds an explanation, which is mostly read after the pass's own time has run out.
	explainPatience = 5 * time.Second
)

// Explain says why an object is not ready: its pods' states, their last warnings and crash logs.
// It leaves out what it cannot read.
func (c *Client) Explain(ctx context.Context, o *object.Object) []string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainPatience)
	defer cancel()
	ref := object.RefOf(o)
	var lines []string
	if failure := object.Condition(o, "ReplicaFailure"); failure != nil {
		lines = append(lines, fmt.Sprintf("%s cannot create pods: %s", ref, object.String(failure, "message")))
	}
	var pods []corev1.Pod
	if ref.IsWorkload() {
		pods, _ = c.PodsOf(ctx, o)
	}
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return object.PodReady(&pod) && restarts(&pod) == 0 })
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, pod := range pods[:min(len(pods), explainedPods)] {
		lines = append(lines, c.explainPod(ctx, &pod)...)
	}
	if len(lines) == 0 {
		if warning := c.lastWarning(ctx, o.GetNamespace(), string(o.GetUID())); warning != "" {
			lines = append(lines, fmt.Sprintf("%s: last warning: %s", ref, warning))
		}
	}
	return lines
}

func (c *Client) explainPod(ctx context.Context, pod *corev1.Pod) []string {
	lines := []string{fmt.Sprintf("Pod/%s/%s: %s", pod.Namespace, pod.Name, PodState(pod))}
	if warning := c.lastWarning(ctx, pod.Namespace, string(pod.UID)); warning != "" {
		lines = append(lines, "  last warning: "+warning)
	}
	for _, container := range object.ContainerStatuses(pod) {
		crash := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		if crash == nil || crash.ExitCode == 0 {
			continue
		}
		lines = append(lines, fmt.Sprintf("  container %s exited with %d (%s); its last lines:", container.Name, crash.ExitCode, crash.Reason))
		previous := container.State.Terminated == nil
		// The kubelet may move on to the next attempt between the two reads.
		log := cmp.Or(c.log(ctx, pod, container.Name, previous), c.log(ctx, pod, container.Name, !previous))
		for line := range strings.Lines(log) {
			lines = append(lines, "    "+strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

func (c *Client) log(ctx context.Context, pod *corev1.Pod, container string, previous bool) string {
	options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes))}
	log, err := c.Typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil || strings.HasPrefix(string(log), "unable to retrieve container logs") {
		return ""
	}
	return string(log)
}

// PodState describes a pod in a few words.
func PodState(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return "terminating"
	}
	for _, container := range object.ContainerStatuses(pod) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "PodInitializing" {
			return strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": ")
		}
		if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return fmt.Sprintf("crashed with exit code %d", ended.ExitCode)
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "not scheduled: " + condition.Message
		}
	}
	if pod.Status.Phase == corev1.PodRunning && !object.PodReady(pod) {
		return "running, not Ready"
	}
	return strings.ToLower(string(pod.Status.Phase))
}

func restarts(pod *corev1.Pod) (count int32) {
	for _, container := range object.ContainerStatuses(pod) {
		count += container.RestartCount
	}
	return count
}

func (c *Client) lastWarning(ctx context.Context, namespace, uid string) string {
	selector := fields.SelectorFromSet(fields.Set{"involvedObject.uid": uid, "type": corev1.EventTypeWarning})
	events, err := c.Typed.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil || len(events.Items) == 0 {
		return ""
	}
	last := slices.MaxFunc(events.Items, func(a, b corev1.Event) int {
		return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), a.EventTime.Compare(b.EventTime.Time))
	})
	return last.Reason + ": " + last.Message
}

// ExplainFault names the fault in a failed call to a webhook, and its cure.
func (c *Client) ExplainFault(ctx context.Context, hook webhook.Webhook, message string) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainPatience)
	defer cancel()
	service, inCluster := hook.Service()
	fault := webhook.FaultOf(message)
	if !inCluster {
		return fmt.Sprintf("%s: the API server could not use the webhook's URL", fault)
	}
	switch fault {
	case webhook.NoEndpoints:
		return fmt.Sprintf("%s: %s has no ready pod", fault, service)
	case webhook.Refused:
		return fmt.Sprintf("%s: the pods of %s are Ready, but nothing listens on their port %d", fault, service, c.podPort(ctx, service, hook.Port()))
	case webhook.Timeout:
		return fmt.Sprintf("%s: the pods of %s hang, or a firewall or NetworkPolicy must let the API server reach their TCP port %d",
			fault, service, c.podPort(ctx, service, hook.Port()))
	case webhook.Certificate:
		return fmt.Sprintf("%s: the caBundle must vouch for a current certificate for %s.%s.svc", fault, service.Name, service.Namespace)
	default:
		return fmt.Sprintf("%s: the pods of %s did not send an AdmissionReview; check the webhook's path", fault, service)
	}
}

// podPort returns the port that a Service port leads to. That is the one a firewall sees.
func (c *Client) podPort(ctx context.Context, ref object.Ref, port int32) int32 {
	endpoints, _ := c.Endpoints(ctx, ref)
	name := c.portName(ctx, ref, port)
	for _, slice := range endpoints {
		for _, target := range slice.Ports {
			if target.Name != nil && *target.Name == name && target.Port != nil {
				return *target.Port
			}
		}
	}
	return port
}

func (c *Client) portName(ctx context.Context, ref object.Ref, port int32) string {
	if service, _ := c.Get(ctx, Services, ref); service != nil {
		for _, candidate := range object.Maps(service.Object, "spec", "ports") {
			if object.Int(candidate, 0, "port") == int64(port) {
				return object.String(candidate, "name")
			}
		}
	}
	return ""
}
