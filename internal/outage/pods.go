package outage

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// podControllers names the account of the controller that makes each kind's pods.
var podControllers = map[schema.GroupKind]string{
	object.Deployment: "replicaset-controller", object.ReplicaSet: "replicaset-controller", object.ReplicationController: "replication-controller",
	object.StatefulSet: "statefulset-controller", object.DaemonSet: "daemon-set-controller", object.Job: "job-controller",
}

const garbageCollector = "generic-garbage-collector"

// podNeeds are the requests from a workload's spec to a Ready pod.
func (g Graph) podNeeds(workload *object.Object) []Need {
	needs := slices.Concat(g.controllerNeeds(workload), g.creationNeeds(workload), g.startNeeds(workload))
	for n := range needs {
		needs[n].For = object.RefOf(workload)
	}
	return needs
}

// StartOf returns the requests that take a Job or a Pod of a run to its end, and that a webhook may see.
// What such a pod writes is not known, so all that its account sends is among them.
func (g Graph) StartOf(workload *object.Object, hook webhook.Webhook) []Need {
	own := g.accountNeeds(workload, workload.GetNamespace())
	for n := range own {
		own[n].Pass = webhook.Pass{Sender: own[n].Pass.Sender}
	}
	isUnseen := func(need Need) bool { return !need.MayBeSeenBy(hook) }
	seen := slices.DeleteFunc(g.podNeeds(workload), isUnseen)
	if slices.ContainsFunc(seen, Need.MayBeMade) {
		return append(seen, own[0])
	}
	return append(seen, slices.DeleteFunc(own, isUnseen)...)
}

// commonLabels are those that the old and the new pods of a workload share.
func commonLabels(workload *object.Object) labels.Set {
	if selector := object.StringMap(workload.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
		return selector
	}
	if object.KindOf(workload) == object.Job {
		return labels.Merge(object.PodLabels(workload), labels.Set{batchv1.JobNameLabel: workload.GetName()})
	}
	return object.PodLabels(workload)
}

func podRef(workload *object.Object) object.Ref {
	if ref := object.RefOf(workload); ref.Is(object.Pod) {
		return ref
	}
	return object.NewRef(object.Pod, workload.GetNamespace(), workload.GetName()+"-*")
}

func onPods(workload *object.Object, resource string, sender webhook.Sender, operations []webhook.Operation) webhook.Pass {
	return webhook.Pass{Sender: sender, Resource: resource, Operations: operations,
		Labels: commonLabels(workload), ServiceAccount: object.ServiceAccountOf(workload)}
}

// controllerNeeds are the writes of a rollout, or of a change of size, above the pods.
func (g Graph) controllerNeeds(workload *object.Object) (needs []Need) {
	ref, owner := object.RefOf(workload), podControllers[object.KindOf(workload)]
	if ref.Is(object.Pod) {
		return nil
	}
	resource := strings.ToLower(ref.Kind) + "s"
	byName := func(resource string) Need {
		return g.need(AtSomeStarts, ref, webhook.Pass{Sender: controllers(owner), Resource: resource, Operations: updates, Names: []string{ref.Name}}, workload.Object)
	}
	switch {
	case ref.Is(object.Deployment):
		sets, content := object.NewRef(object.ReplicaSet, ref.Namespace, ref.Name+"-*"), labelled(object.PodLabels(workload))
		owner = "deployment-controller"
		scaling := g.need(AtSomeStarts, sets, onPods(workload, "replicasets", controllers(owner, garbageCollector), changes), content)
		scaling.Outstanding = g.lacksPods(workload) && g.RefusalOf(workload) == ""
		needs = []Need{scaling, byName(resource),
			g.need(AtSomeStarts, sets, onPods(workload, "replicasets/status", controllers("replicaset-controller"), updates), content)}
	case ref.Is(object.StatefulSet, object.DaemonSet):
		revisions := object.Ref{Group: ref.Group, Kind: "ControllerRevision", Namespace: ref.Namespace, Name: ref.Name + "-*"}
		pass := webhook.Pass{Sender: controllers(owner), Resource: "controllerrevisions", Operations: changes, Labels: commonLabels(workload)}
		needs = []Need{g.need(AtSomeStarts, revisions, pass, labelled(object.PodLabels(workload)))}
	}
	return append(needs, byName(resource+"/status"))
}

// creationNeeds make a pod, and end the one before it.
func (g Graph) creationNeeds(workload *object.Object) []Need {
	ref, template := object.RefOf(workload), object.PodTemplate(workload)
	owners := []string{garbageCollector, "pod-garbage-collector"}
	if !ref.Is(object.Pod) {
		owners = slices.Insert(owners, 0, podControllers[ref.GroupKind()])
	}
	removal := g.need(AtSomeStarts, podRef(workload), onPods(workload, "pods", orKubelets(controllers(owners...)), deletes), template)
	if ref.Is(object.Pod) {
		return []Need{removal} // The installer makes it.
	}
	if ref.Is(object.StatefulSet, object.DaemonSet) {
		// Such a pod has no successor until it is gone.
		removal.When = AtEveryStart
		removal.Outstanding = health.AnyPod(g.podsOf(workload), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	}
	creation := g.need(AtEveryStart, podRef(workload), onPods(workload, "pods", controllers(owners[0]), creates), template)
	creation.Outstanding, creation.Wakes = g.lacksPods(workload), []object.Ref{ref}
	creation.failedOn = webhook.Unanswered(errors.New(g.RefusalOf(workload)))
	if ref.Is(object.Job) {
		// A Job ends only once its controller has taken a finalizer off each pod.
		return []Need{creation, removal, g.need(AtSomeStarts, podRef(workload), onPods(workload, "pods", controllers(owners[0]), updates), template)}
	}
	return []Need{creation, removal}
}

// RefusalOf returns why the cluster says that a workload cannot make pods, or "". Only a Deployment has that in its status.
func (g Graph) RefusalOf(workload *object.Object) string {
	message, _ := health.PodsRefused(workload)
	return cmp.Or(message, g.Refusals[object.RefOf(workload)])
}

func (g Graph) lacksPods(workload *object.Object) bool {
	return !health.AnyPod(g.podsOf(workload), isAlive)
}

func isAlive(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && !health.PodEnded(pod) }

// startNeeds are those of the scheduler and the kubelet.
func (g Graph) startNeeds(workload *object.Object) (needs []Need) {
	pod, account := podRef(workload), object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
	spec := object.Map(object.PodTemplate(workload), "spec")
	somePod := func(is func(*corev1.Pod) bool) bool {
		return health.AnyPod(g.podsOf(workload), func(pod *corev1.Pod) bool { return isAlive(pod) && is(pod) })
	}
	if object.String(spec, "nodeName") == "" {
		// A Binding has neither the pod's labels nor its account.
		pass := webhook.Pass{Sender: schedulerOf(spec), Resource: "pods/binding", Operations: creates, NamePrefix: namePrefix(pod)}
		binding := g.need(AtEveryStart, pod, pass, nil)
		binding.Outstanding = somePod(func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" && !health.Unschedulable(pod) })
		needs = append(needs, binding)
	}
	if g.mountsToken(workload, account) {
		token := g.need(AtEveryStart, account, webhook.Pass{Sender: kubelets(), Resource: "serviceaccounts/token", Operations: creates, Names: []string{account.Name}}, nil)
		token.Outstanding = somePod(func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending })
		rootCA := g.forNewNamespace(object.NewRef(object.ConfigMap, account.Namespace, "kube-root-ca.crt"), "configmaps", "root-ca-cert-publisher")
		rootCA.Met = somePod(func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
		needs = append(needs, token, rootCA)
	}
	if account.Name == "default" && g.lacksPods(workload) {
		needs = append(needs, g.forNewNamespace(account, "serviceaccounts", "service-account-controller"))
	}
	status := g.need(AtEveryStart, pod, onPods(workload, "pods/status", kubelets(), updates), object.PodTemplate(workload))
	status.Outstanding = somePod(func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" && !health.PodReady(pod) })
	return append(needs, status)
}

// namePrefix is as much of a pod's name as survives: the API server cuts a stem to 58 characters before it adds its own five.
func namePrefix(pod object.Ref) string {
	stem := strings.TrimSuffix(pod.Name, "*")
	return stem[:min(len(stem), 58)]
}

func schedulerOf(spec map[string]any) webhook.Sender {
	sender := webhook.Sender{Users: []string{user.KubeScheduler}, ControlPlane: true}
	if name := object.String(spec, "schedulerName"); name != "" && name != corev1.DefaultSchedulerName {
		sender.Groups = []string{serviceaccount.AllServiceAccountsGroup} // Nothing says which account runs it.
	}
	return sender
}

func (g Graph) forNewNamespace(ref object.Ref, resource, controller string) Need {
	return g.need(InANewNamespace, ref, webhook.Pass{Sender: controllers(controller), Resource: resource, Operations: creates, Names: []string{ref.Name}}, nil)
}

// mountsToken goes by a pod where there is one, since the account has a say too.
func (g Graph) mountsToken(workload *object.Object, account object.Ref) bool {
	spec := object.NewWorkload(workload).Pod
	if pods := g.podsOf(workload); len(pods) > 0 && spec.AutomountServiceAccountToken == nil {
		return projectsToken(pods[0].Spec)
	}
	byAccount := g.Objects[account] == nil || object.Value(g.Objects[account].Object, "automountServiceAccountToken") != false
	return ptr.Deref(spec.AutomountServiceAccountToken, byAccount) || projectsToken(spec)
}

func projectsToken(spec corev1.PodSpec) bool {
	return slices.ContainsFunc(spec.Volumes, func(volume corev1.Volume) bool {
		return volume.Projected != nil &&
			slices.ContainsFunc(volume.Projected.Sources, func(source corev1.VolumeProjection) bool { return source.ServiceAccountToken != nil })
	})
}
