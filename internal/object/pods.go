package object

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// PodTemplatePath returns where a workload holds a pod's metadata and spec, or nil for any other object.
func PodTemplatePath(ref Ref) []string {
	switch {
	case ref.Is(Pod):
		return []string{}
	case ref.Is(CronJob):
		return []string{"spec", "jobTemplate", "spec", "template"}
	case ref.IsWorkload():
		return []string{"spec", "template"}
	}
	return nil
}

// PodTemplate returns what is at that path.
func PodTemplate(workload *Object) map[string]any {
	if path := PodTemplatePath(RefOf(workload)); path != nil {
		return Map(workload.Object, path...)
	}
	return nil
}

// PodLabels returns the labels that a workload gives its pods.
func PodLabels(workload *Object) labels.Set {
	return StringMap(PodTemplate(workload), "metadata", "labels")
}

// ServiceAccountOf returns the account that a workload's pods run as.
func ServiceAccountOf(workload *Object) string {
	spec := Map(PodTemplate(workload), "spec")
	return cmp.Or(String(spec, "serviceAccountName"), String(spec, "serviceAccount"), "default")
}

// Containers returns a workload's init containers and containers.
func Containers(workload *Object) []map[string]any {
	spec := Map(PodTemplate(workload), "spec")
	return slices.Concat(Maps(spec, "initContainers"), Maps(spec, "containers"))
}

// MainContainers returns the containers that run for as long as their pod does. A native sidecar is listed as an init container, and is one of them.
func MainContainers(pod corev1.PodSpec) []corev1.Container {
	sidecars := slices.DeleteFunc(slices.Clone(pod.InitContainers), func(container corev1.Container) bool {
		return ptr.Deref(container.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
	})
	return append(sidecars, pod.Containers...)
}

// GracePeriod returns how long a workload's pods may take to stop.
func GracePeriod(workload *Object) time.Duration {
	seconds := Int(PodTemplate(workload), corev1.DefaultTerminationGracePeriodSeconds, "spec", "terminationGracePeriodSeconds")
	return time.Duration(seconds) * time.Second
}

// Mounts returns the ConfigMaps and Secrets that a workload's pods mount, and cannot start without.
func Mounts(workload *Object) []Ref {
	return sourcesIn(workload, volumeSources(workload), false)
}

// Requirements adds to Mounts those that variables come from.
func Requirements(workload *Object) []Ref { return sourcesIn(workload, allSources(workload), false) }

// References adds to Requirements the optional ones.
func References(workload *Object) []Ref { return sourcesIn(workload, allSources(workload), true) }

func allSources(workload *Object) []map[string]any {
	sources := volumeSources(workload)
	for _, container := range Containers(workload) {
		sources = append(sources, Maps(container, "envFrom")...)
		for _, variable := range Maps(container, "env") {
			sources = append(sources, Map(variable, "valueFrom"))
		}
	}
	return sources
}

func volumeSources(workload *Object) (sources []map[string]any) {
	for _, volume := range Maps(PodTemplate(workload), "spec", "volumes") {
		sources = append(append(sources, Maps(volume, "projected", "sources")...), volume)
	}
	return sources
}

func sourcesIn(workload *Object, sources []map[string]any, optional bool) (refs []Ref) {
	add := func(kind string, source map[string]any) {
		if name := cmp.Or(String(source, "name"), String(source, "secretName")); name != "" && (optional || !Bool(source, "optional")) {
			refs = append(refs, Ref{Kind: kind, Namespace: workload.GetNamespace(), Name: name})
		}
	}
	for _, source := range sources {
		for _, suffix := range []string{"", "Ref", "KeyRef"} {
			add(ConfigMap.Kind, Map(source, "configMap"+suffix))
			add(Secret.Kind, Map(source, "secret"+suffix))
		}
	}
	return refs
}

// Runs reports whether pod is one of the workload's.
func Runs(ref Ref, pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	switch {
	case pod.Namespace != ref.Namespace:
		return false
	case ref.Is(Pod):
		return pod.Name == ref.Name
	case owner == nil, !strings.HasPrefix(owner.Name, ref.Name), schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group != ref.Group:
		return false
	case ref.Is(Deployment):
		return owner.Kind == ReplicaSet.Kind && owner.Name == ref.Name+"-"+pod.Labels["pod-template-hash"]
	}
	return owner.Kind == ref.Kind && owner.Name == ref.Name
}

// PodsOf returns those of the pods that one of the workloads runs, in a new slice.
func PodsOf(pods []corev1.Pod, workloads ...Ref) []corev1.Pod {
	var theirs []corev1.Pod
	for i := range pods {
		if slices.ContainsFunc(workloads, func(workload Ref) bool { return Runs(workload, &pods[i]) }) {
			theirs = append(theirs, pods[i])
		}
	}
	return theirs
}

// Needs adds to Requirements all else that a workload names, and without which its pods cannot be made or started.
func Needs(workload *Object) []Ref {
	spec, namespace := Map(PodTemplate(workload), "spec"), workload.GetNamespace()
	needs := append(Requirements(workload),
		NewRef(ServiceAccount, namespace, ServiceAccountOf(workload)),
		NewRef(PriorityClass, "", String(spec, "priorityClassName")),
		NewRef(RuntimeClass, "", String(spec, "runtimeClassName")))
	for _, secret := range Maps(spec, "imagePullSecrets") {
		needs = append(needs, NewRef(Secret, namespace, String(secret, "name")))
	}
	for _, volume := range Maps(spec, "volumes") {
		needs = append(needs, NewRef(VolumeClaim, namespace, String(volume, "persistentVolumeClaim", "claimName")),
			NewRef(Secret, namespace, String(volume, "csi", "nodePublishSecretRef", "name")))
	}
	return slices.DeleteFunc(needs, func(ref Ref) bool { return ref.Name == "" })
}

// JobTTL is the path of a Job's time to live.
var JobTTL = []string{"spec", "ttlSecondsAfterFinished"}

// HasTTL reports whether Kubernetes deletes a Job some time after it has ended.
func HasTTL(job *Object) bool { return Value(job.Object, JobTTL...) != nil }

// CertificateAnnotation is set on a server's pod template to roll its pods.
const CertificateAnnotation = "staged-installer/certificate"

// WorkloadOf returns the workload that runs a pod, or the pod itself if it has none.
func WorkloadOf(pod *corev1.Pod) Ref {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return NewRef(Pod, pod.Namespace, pod.Name)
	} else if name, isDeployments := strings.CutSuffix(owner.Name, "-"+pod.Labels["pod-template-hash"]); isDeployments {
		return NewRef(Deployment, pod.Namespace, name)
	}
	return NewRef(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), pod.Namespace, owner.Name)
}
