package outage

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// objectNeeds are the creations of the objects that a server may need, should they be lost.
func (g Graph) objectNeeds(service, workload object.Ref) iter.Seq[Need] {
	return func(yield func(Need) bool) {
		for _, shipped := range g.Shipped {
			ref := shipped.Ref
			beside := ref.Namespace == service.Namespace && ref.Is(object.ConfigMap, object.Secret, object.ServiceAccount)
			if !beside && ref != service && ref != workload {
				continue
			}
			request := sample{Request: g.Admission.Request(webhook.Create, shipped.Object), name: ref.Name, kind: ref.Kind, object: shipped.Object.Object}
			if !yield(Need{Object: ref, When: IfLost, For: workload, Outstanding: shipped.Missing, samples: []sample{request}}) {
				return
			}
		}
		if g.Guesses {
			yield(g.guessedNeed(service, workload))
		}
	}
}

func (g Graph) missing(service, workload object.Ref) []Need {
	return slices.DeleteFunc(slices.Collect(g.objectNeeds(service, workload)), func(need Need) bool { return !need.Outstanding })
}

// MayLackConfig reports whether a server's pods crash, while one of its webhooks guards the ConfigMaps beside them.
func (g Graph) MayLackConfig(service object.Ref) bool {
	return slices.ContainsFunc(g.Workloads(service), func(workload *object.Object) bool {
		need := g.guessedNeed(service, object.RefOf(workload))
		return need.Outstanding && slices.ContainsFunc(g.Webhooks, func(hook webhook.Webhook) bool {
			return hook.Calls(service) && hook.Blocks() && need.MayBeSeenBy(hook)
		})
	})
}

// guessedNeed stands for a ConfigMap that no pod names, as with Tekton. The sign of its loss is a server that crashes.
func (g Graph) guessedNeed(service, workload object.Ref) Need {
	need := Need{Object: object.NewRef(object.ConfigMap, service.Namespace, "*"), When: IfLost, For: workload}
	need.Outstanding = health.AnyPod(object.PodsOf(g.Pods, workload), health.BackingOff)
	for _, hook := range g.Webhooks {
		if hook.Calls(service) {
			request := g.Admission.KindRequest(webhook.Create, object.ConfigMap, service.Namespace, hook.SelectedLabels())
			need.samples = append(need.samples, sample{Request: request})
		}
	}
	return need
}

// accountNeeds are what a server typically writes before it listens: its leader's Lease, its certificate, and its CA.
// It may write other things there too, so its pass is for the whole namespace.
func (g Graph) accountNeeds(workload *object.Object, namespace string) (needs []Need) {
	sender := webhook.Sender{Users: []string{object.AccountOf(workload)}}
	add := func(ref object.Ref, resource string, content map[string]any) {
		need := g.need(AtSomeStarts, ref, webhook.Pass{Sender: sender, Resource: resource, Operations: writes}, content)
		if need.For = object.RefOf(workload); ref.Namespace != "" {
			need.Pass = webhook.Pass{Sender: sender, Namespace: namespace}
		}
		needs = append(needs, need)
	}
	add(object.NewRef(object.Lease, namespace, "*"), "leases", nil)
	add(object.NewRef(object.Secret, namespace, "*"), "secrets", nil)
	for _, shipped := range g.Shipped {
		ref := shipped.Ref
		if ref.Is(object.Secret) && ref.Namespace == namespace && len(object.Map(shipped.Object.Object, "data")) == 0 {
			add(ref, "secrets", shipped.Object.Object)
		}
	}
	add(object.NewRef(object.CRD, "", "*"), "customresourcedefinitions", nil)
	add(object.NewRef(object.APIService, "", "*"), "apiservices", nil)
	return needs
}

// endpointNeeds put a Ready pod behind its Service. A Service without pods keeps an empty slice, so the update is the sure one.
func (g Graph) endpointNeeds(service object.Ref, workload *object.Object) []Need {
	own := labels.Set{discoveryv1.LabelServiceName: service.Name}
	content := labelled(labels.Merge(g.Objects[service].GetLabels(), labels.Merge(own, labels.Set{discoveryv1.LabelManagedBy: "endpointslice-controller.k8s.io"})))
	onSlices := func(when When, operations []webhook.Operation) Need {
		pass := webhook.Pass{Sender: controllers("endpointslice-controller"), Resource: "endpointslices", Operations: operations, Labels: own}
		return g.need(when, object.NewRef(object.EndpointSlice, service.Namespace, service.Name+"-*"), pass, content)
	}
	pass := webhook.Pass{Sender: controllers("endpoint-controller"), Resource: "endpoints", Operations: writes, Names: []string{service.Name}}
	endpoints := g.need(AtSomeStarts, object.Ref{Kind: "Endpoints", Namespace: service.Namespace, Name: service.Name}, pass, labelled(g.Objects[service].GetLabels()))
	if g.RoutesByEndpoints {
		endpoints.When, endpoints.samples = AtEveryStart, endpoints.samples[:1]
	}
	needs := []Need{onSlices(AtEveryStart, updates), onSlices(AtSomeStarts, []webhook.Operation{webhook.Create, webhook.Delete}), endpoints}
	for n := range needs {
		needs[n].For, needs[n].Wakes = object.RefOf(workload), []object.Ref{service}
		needs[n].Outstanding = g.lacksEndpointOfAReadyPod(service, workload)
	}
	return needs
}

// lacksEndpointOfAReadyPod also holds while the slices list only pods that are gone.
func (g Graph) lacksEndpointOfAReadyPod(service object.Ref, workload *object.Object) bool {
	endpoints, known := g.Endpoints[service]
	return known && health.AnyPod(g.podsOf(workload), func(pod *corev1.Pod) bool {
		return health.PodReady(pod) && !slices.ContainsFunc(endpoints.Replicas(""), func(replica health.Replica) bool { return replica.Pod == pod.Name })
	})
}
