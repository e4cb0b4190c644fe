package cluster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
)

const (
	explainedPods = 2
	logLines      = 10
	logBytes      = 4096
	// explainTimeout bounds an explanation, which is mostly read after the pass's own time has run out.
	explainTimeout = 5 * time.Second
)

// Explanation says why an object is not ready.
type Explanation struct {
	// Lines have its pods' states and their last warnings, and say where to find each log.
	Lines []string
	// Logs are the last lines of the containers that have crashed. They may hold anything, and must never be stored.
	Logs []Log
}

// Log is the end of a container's log, without the values of the Secrets that its pod names.
type Log struct{ Title, Text string }

// Explain leaves out what it cannot read.
func (c *Client) Explain(ctx context.Context, o *object.Object) Explanation {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainTimeout)
	defer cancel()
	ref := object.RefOf(o)
	var lines []string
	if message, refused := health.PodsRefused(o); refused {
		lines = append(lines, fmt.Sprintf("%s cannot create pods: %s", ref, message))
	}
	var pods []corev1.Pod
	var logs []Log
	if ref.IsWorkload() {
		pods, _ = c.PodsOf(ctx, o)
	}
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return health.PodReady(&pod) && health.Restarts(&pod) == 0 })
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, pod := range pods[:min(len(pods), explainedPods)] {
		ofPod := c.explainPod(ctx, &pod)
		lines, logs = append(lines, ofPod.Lines...), append(logs, ofPod.Logs...)
	}
	if len(lines) == 0 {
		written := lastWrite(o)
		isFresh := func(warning corev1.Event) bool { return !timeOf(warning).Before(written) }
		if warning := c.lastWarning(ctx, o, isFresh); warning != "" {
			lines = append(lines, fmt.Sprintf("%s: last warning: %s", ref, warning))
		}
	}
	return Explanation{lines, logs}
}

func (c *Client) explainPod(ctx context.Context, pod *corev1.Pod) Explanation {
	var logs []Log
	lines := []string{fmt.Sprintf("Pod/%s/%s: %s", pod.Namespace, pod.Name, health.PodState(pod))}
	explains := func(warning corev1.Event) bool { return health.Explains(pod, warning) }
	if warning := c.lastWarning(ctx, pod, explains); warning != "" {
		lines = append(lines, "  last warning: "+warning)
	}
	for _, container := range health.ContainerStatuses(pod) {
		crash := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		if crash == nil || crash.ExitCode == 0 {
			continue
		}
		previous, command := container.State.Terminated == nil, fmt.Sprintf("kubectl logs -n %s %s -c %s", pod.Namespace, pod.Name, container.Name)
		if previous {
			command += " --previous"
		}
		lines = append(lines, fmt.Sprintf("  container %s exited with %d (%s); for its log: %s", container.Name, crash.ExitCode, crash.Reason, command))
		// The kubelet may move on to the next attempt between the two reads.
		log := cmp.Or(c.log(ctx, pod, container.Name, previous), c.log(ctx, pod, container.Name, !previous))
		if log == "" {
			continue
		}
		title := fmt.Sprintf("the last lines of container %s in Pod/%s/%s", container.Name, pod.Namespace, pod.Name)
		if secrets, err := c.secretsOf(ctx, pod); err != nil {
			logs = append(logs, Log{title, "(left out, since they may show a Secret that cannot be read: " + err.Error() + ")"})
		} else {
			logs = append(logs, Log{title, secrets.RedactLog(log)})
		}
	}
	return Explanation{lines, logs}
}

// secretsOf returns a redactor that knows each Secret which a pod names.
func (c *Client) secretsOf(ctx context.Context, pod *corev1.Pod) (*object.Redactor, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if err != nil {
		return nil, err
	}
	o, redactor := &object.Object{Object: fields}, &object.Redactor{}
	o.SetGroupVersionKind(object.Pod.WithVersion("v1"))
	for _, ref := range object.References(o) {
		if !ref.Is(object.Secret) {
			continue
		}
		secret, err := c.Get(ctx, Secrets, ref)
		if err != nil {
			return nil, err
		} else if secret != nil {
			redactor.Learn(secret)
		}
	}
	return redactor, nil
}

func (c *Client) log(ctx context.Context, pod *corev1.Pod, container string, previous bool) string {
	options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes))}
	log, err := c.Typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil || strings.HasPrefix(string(log), "unable to retrieve container logs") {
		return ""
	}
	if len(log) >= logBytes {
		log = log[:bytes.LastIndexByte(log, '\n')+1] // Half a secret would not be known.
	}
	return strings.TrimRight(strings.ReplaceAll(string(log), "\r\n", "\n"), "\n")
}

func (c *Client) lastWarning(ctx context.Context, o metav1.Object, relevant func(corev1.Event) bool) string {
	selector := fields.SelectorFromSet(fields.Set{"involvedObject.uid": string(o.GetUID()), "type": corev1.EventTypeWarning})
	events, err := c.Typed.CoreV1().Events(o.GetNamespace()).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil {
		return ""
	}
	warnings := slices.DeleteFunc(events.Items, func(warning corev1.Event) bool { return !relevant(warning) })
	if len(warnings) == 0 {
		return ""
	}
	last := slices.MaxFunc(warnings, func(a, b corev1.Event) int { return timeOf(a).Compare(timeOf(b)) })
	return last.Reason + ": " + last.Message
}

// timeOf returns when an Event last happened. Each of the two Event APIs has its own fields for that.
func timeOf(event corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time)
}

// lastWrite returns when a release last changed an object. A warning from before is about other content.
func lastWrite(o *object.Object) (last time.Time) {
	for _, entry := range o.GetManagedFields() {
		if strings.HasPrefix(entry.Manager, object.ManagerPrefix) && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}
