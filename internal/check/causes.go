package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Server is what lies behind a port that the API server calls.
type Server struct {
	webhook.Address
	// Live is the Service, or nil.
	Live      *object.Object
	Endpoints health.Endpoints
	// Workloads are the live ones that the Service selects, and Pods are theirs.
	Workloads []*object.Object
	Pods      []corev1.Pod
	// Refusal is why the cluster says that the first workload cannot make pods, or "".
	Refusal string
	Time    time.Time
}

// Cause is why a server does not answer.
type Cause struct {
	Text string
	// Fix is what a person can do, apart from a repair.
	Fix  string
	Cure Cure
}

// Cure is what a repair can do about a cause.
type Cure int

// The cures.
const (
	// None is for a cause outside the reach of any repair.
	None Cure = iota
	// Restore helps only if something turns out to be missing.
	Restore
	// Act is an exemption, a restart, a CA, or a change of size.
	Act
	// Wait is for a server that is on its way.
	Wait
)

// Cause looks behind a fault, at the Service, its workloads and their pods.
func (s Server) Cause(fault webhook.Fault) Cause {
	if fault != webhook.NoEndpoints {
		return s.CauseOfFault(fault)
	}
	if len(s.Workloads) == 0 {
		return Cause{"no workload is behind the Service", "compare its selector with the pods' labels: kubectl describe " + kubectlName(s.Service), Restore}
	}
	workload := object.RefOf(s.Workloads[0])
	for i := range s.Pods {
		if cause, found := s.causeInPod(&s.Pods[i], workload); found {
			return cause
		}
	}
	switch {
	case s.isAtZero():
		return Cause{workload.String() + " is scaled to 0", "kubectl scale --replicas=1 " + kubectlName(workload), Act}
	case s.Refusal != "" && webhook.Unanswered(errors.New(s.Refusal)) == "":
		return Cause{fmt.Sprintf("%s cannot create pods: %s", workload, s.Refusal), "kubectl describe " + kubectlName(workload), Restore}
	case health.AnyPod(s.Pods, func(pod *corev1.Pod) bool { return health.PodReady(pod) && !health.IsStarting(pod, s.Time) }):
		return Cause{"the pods of " + workload.String() + " are Ready, and the Service has no endpoint for them",
			"compare its ports with the pods': kubectl describe " + kubectlName(s.Service), Restore}
	}
	// Its controller may be backing off from a webhook that answers again.
	return Cause{workload.String() + " has no Ready pod", "kubectl describe " + kubectlName(workload), Wait}
}

func (s Server) isAtZero() bool {
	return len(s.Workloads) > 0 && !slices.ContainsFunc(s.Workloads, func(o *object.Object) bool { return object.Int(o.Object, 1, "spec", "replicas") > 0 })
}

func (s Server) causeInPod(pod *corev1.Pod, workload object.Ref) (Cause, bool) {
	ref := object.NewRef(object.Pod, pod.Namespace, pod.Name)
	if pod.DeletionTimestamp != nil || health.PodReady(pod) || health.PodEnded(pod) {
		return Cause{}, false
	}
	for _, container := range health.ContainerStatuses(pod) {
		if waiting := container.State.Waiting; waiting != nil && slices.Contains(pullFailures, waiting.Reason) {
			return Cause{Text: fmt.Sprintf("the image %s of %s cannot be pulled (%s)", container.Image, workload, waiting.Reason),
				Fix: fmt.Sprintf("make the image available, or run kubectl set image %s %s=IMAGE", kubectlName(workload), shellWord(container.Name))}, true
		}
		if ended := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated); ended != nil && ended.ExitCode != 0 {
			return Cause{fmt.Sprintf("the pods of %s crash with exit code %d", workload, ended.ExitCode),
				fmt.Sprintf("kubectl logs --previous -n %s %s -c %s", shellWord(pod.Namespace), shellWord(pod.Name), shellWord(container.Name)), Restore}, true
		}
	}
	cause := Cause{fmt.Sprintf("the pods of %s are not Ready (%s)", workload, health.PodState(pod)), "kubectl describe " + kubectlName(ref), Restore}
	if health.IsStarting(pod, s.Time) && !health.Unschedulable(pod) && !health.BackingOff(pod) {
		cause.Cure = Wait
	}
	return cause, true
}

var pullFailures = []string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}

// CauseOfFault goes by the API server's words alone.
func (s Server) CauseOfFault(fault webhook.Fault) Cause {
	namespace, port := shellWord(s.Service.Namespace), s.Port
	if replicas := s.Endpoints.Behind(s.Live, s.Port); len(replicas) > 0 {
		port = replicas[0].Port // That is the one which a firewall sees.
	}
	describe := "kubectl describe " + kubectlName(s.Service)
	switch fault {
	case webhook.NoEndpoints:
		return Cause{s.Service.String() + " has no ready pod", describe, Act}
	case webhook.Refused:
		if declared := s.declaredPorts(); len(declared) > 0 && !slices.Contains(declared, port) {
			return Cause{Text: fmt.Sprintf("%s leads to port %d, on which nothing listens; its pods have the ports %v", s.Service, port, declared),
				Fix: "correct the targetPort: kubectl edit " + kubectlName(s.Service)}
		}
		return Cause{fmt.Sprintf("the pods of %s are Ready, but nothing listens on their port %d", s.Service, port),
			"check the targetPort: " + describe, Act}
	case webhook.Timeout:
		return Cause{fmt.Sprintf("the pods of %s hang, or a firewall or NetworkPolicy must let the API server reach their TCP port %d", s.Service, port),
			fmt.Sprintf("kubectl get networkpolicy -n %s; on a private GKE cluster, gcloud compute firewall-rules create webhooks "+
				"--network NETWORK --source-ranges CONTROL_PLANE_CIDR --allow tcp:%d", namespace, port), Act}
	case webhook.Certificate:
		return Cause{"the caBundle must vouch for a current certificate for " + s.Host(),
			"compare it with the pods' Secret: kubectl get secrets -n " + namespace, Act}
	case webhook.AddressNotAllowed:
		return Cause{Text: fmt.Sprintf("the control plane does not route to the pods of %s, as on EKS with another CNI than its own", s.Service),
			Fix: fmt.Sprintf("run them on the nodes' network, with port %d free there: kubectl patch %s -p "+
				`'{"spec":{"template":{"spec":{"hostNetwork":true,"dnsPolicy":"ClusterFirstWithHostNet"}}}}'`, port, s.workloadName())}
	case webhook.NoAgent:
		return Cause{Text: "the control plane reaches pods through konnectivity, as on GKE, and no agent is connected",
			Fix: "get the agents running: kubectl describe pods -n kube-system -l k8s-app=konnectivity-agent"}
	case webhook.ProxyFailed:
		return Cause{fmt.Sprintf("the control plane's proxy, as in k3s, cannot connect to port %d of the pods of %s", port, s.Service),
			fmt.Sprintf("if they listen there, check kubectl get networkpolicy -n %s, and the tunnel to their node: journalctl -u 'k3s*'", namespace), Act}
	}
	return Cause{fmt.Sprintf("the pods of %s did not send an AdmissionReview", s.Service), "check the webhook's path, and the pods' logs", Act}
}

func (s Server) declaredPorts() (ports []int32) {
	for _, pod := range s.Pods {
		for _, container := range object.MainContainers(pod.Spec) {
			for _, port := range container.Ports {
				ports = append(ports, port.ContainerPort)
			}
		}
	}
	return object.Unique(ports)
}

func (s Server) workloadName() string {
	if len(s.Workloads) > 0 {
		return kubectlName(object.RefOf(s.Workloads[0]))
	}
	return "-n " + shellWord(s.Service.Namespace) + " deployment NAME"
}
