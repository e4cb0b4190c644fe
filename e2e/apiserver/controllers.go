package apiserver

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// asController is the field manager of the controllers that these stand in for.
const asController = client.FieldOwner("kube-controller-manager")

// RunControllers stands in for the controller manager in one namespace, until stop is called or the test ends.
// Deployments and StatefulSets roll out, Services get a ready endpoint, Jobs complete, and the Namespace can be deleted.
// No pods are made.
func (e *Env) RunControllers(namespace string) (stop func()) {
	watches := []startWatch{
		e.Typed.AppsV1().Deployments(namespace).Watch, e.Typed.AppsV1().StatefulSets(namespace).Watch, e.Typed.BatchV1().Jobs(namespace).Watch,
		e.Typed.CoreV1().Services(namespace).Watch, e.Typed.DiscoveryV1().EndpointSlices(namespace).Watch,
		func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = "metadata.name=" + namespace
			return e.Typed.CoreV1().Namespaces().Watch(ctx, options)
		},
	}
	return e.onChange("controllers", watches, func(ctx context.Context) error { return e.reconcile(ctx, namespace) })
}

func (e *Env) reconcile(ctx context.Context, name string) error {
	var namespace corev1.Namespace
	if err := e.Client.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil {
		return client.IgnoreNotFound(err)
	}
	if namespace.DeletionTimestamp != nil {
		return e.finishDeletion(ctx, &namespace)
	}
	var deployments appsv1.DeploymentList
	var services corev1.ServiceList
	var jobs batchv1.JobList
	var sets appsv1.StatefulSetList
	for _, list := range []client.ObjectList{&deployments, &services, &jobs, &sets} {
		if err := e.Client.List(ctx, list, client.InNamespace(name)); err != nil {
			return err
		}
	}
	var err error
	for _, deployment := range deployments.Items {
		err = errors.Join(err, e.rollOut(ctx, &deployment))
	}
	for _, service := range services.Items {
		err = errors.Join(err, e.syncEndpoints(ctx, &service, deployments.Items))
	}
	for _, set := range sets.Items {
		err = errors.Join(err, e.rollOutSet(ctx, &set))
	}
	for _, job := range jobs.Items {
		err = errors.Join(err, e.complete(ctx, &job))
	}
	return err
}

func (e *Env) rollOut(ctx context.Context, deployment *appsv1.Deployment) error {
	if deployment.Status.ObservedGeneration == deployment.Generation {
		return nil
	}
	replicas := *deployment.Spec.Replicas
	deployment.Status = appsv1.DeploymentStatus{
		ObservedGeneration: deployment.Generation,
		Replicas:           replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas,
		Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable"},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
		},
	}
	return e.Client.Status().Update(ctx, deployment, asController)
}

func (e *Env) rollOutSet(ctx context.Context, set *appsv1.StatefulSet) error {
	if set.Status.ObservedGeneration == set.Generation {
		return nil
	}
	replicas := *set.Spec.Replicas
	set.Status = appsv1.StatefulSetStatus{
		ObservedGeneration: set.Generation,
		Replicas:           replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas, CurrentReplicas: replicas,
	}
	return e.Client.Status().Update(ctx, set, asController)
}

func (e *Env) complete(ctx context.Context, job *batchv1.Job) error {
	// A test that wants a Job to fail or to keep running gives it a status first.
	if job.Status.StartTime != nil || ptr.Deref(job.Spec.Suspend, false) {
		return nil
	}
	if e.OnJob != nil {
		if err := e.OnJob(ctx, job); err != nil {
			return err
		}
	}
	now := metav1.Now()
	job.Status = batchv1.JobStatus{
		StartTime: &now, CompletionTime: &now, Succeeded: ptr.Deref(job.Spec.Completions, 1),
		Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue},
			{Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
		},
	}
	return e.Client.Status().Update(ctx, job, asController)
}

// syncEndpoints keeps one ready endpoint for a Service while it selects a Deployment that has replicas.
func (e *Env) syncEndpoints(ctx context.Context, service *corev1.Service, deployments []appsv1.Deployment) error {
	if len(service.Spec.Selector) == 0 {
		return nil
	}
	selector := labels.SelectorFromSet(service.Spec.Selector)
	served := slices.ContainsFunc(deployments, func(d appsv1.Deployment) bool {
		return *d.Spec.Replicas > 0 && selector.Matches(labels.Set(d.Spec.Template.Labels))
	})
	slice := endpointSlice(service)
	err := e.Client.Get(ctx, client.ObjectKeyFromObject(slice), new(discoveryv1.EndpointSlice))
	switch exists := err == nil; {
	case served && !exists:
		return e.Client.Create(ctx, slice, asController)
	case !served && exists:
		return e.Client.Delete(ctx, slice)
	}
	return client.IgnoreNotFound(err)
}

func endpointSlice(service *corev1.Service) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: service.Namespace, Name: service.Name,
			Labels: map[string]string{discoveryv1.LabelServiceName: service.Name},
		},
		AddressType: discoveryv1.AddressTypeIPv4,
		Endpoints: []discoveryv1.Endpoint{
			{Addresses: []string{"192.0.2.1"}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}},
		},
	}
	for _, port := range service.Spec.Ports {
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port})
	}
	return slice
}

// finishDeletion empties a terminating Namespace and lets it go. It does not wait for its objects' finalizers.
func (e *Env) finishDeletion(ctx context.Context, namespace *corev1.Namespace) error {
	// A group that cannot be discovered belongs to another test.
	lists, err := e.Typed.Discovery().ServerPreferredNamespacedResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return err
	}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"deletecollection"}}, lists) {
		for _, resource := range list.APIResources {
			kind := &unstructured.Unstructured{Object: map[string]any{"apiVersion": list.GroupVersion, "kind": resource.Kind}}
			if err := e.Client.DeleteAllOf(ctx, kind, client.InNamespace(namespace.Name)); err != nil {
				return err
			}
		}
	}
	namespace.Spec.Finalizers = nil
	_, err = e.Typed.CoreV1().Namespaces().Finalize(ctx, namespace, metav1.UpdateOptions{})
	return err
}
