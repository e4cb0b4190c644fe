package importer

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// addDependencies adds the links in the order of their need, and leaves out each that would close a cycle.
func addDependencies(releases []*Release, admission webhook.Admission, webhooks []webhook.Webhook) {
	for _, needs := range []func(user, other *Release) bool{
		func(user, other *Release) bool { return usesKindOf(user, other, admission.APIs) },
		followsInFlux,
		func(user, other *Release) bool { return servesWebhookOf(user, other, webhooks) },
		func(user, other *Release) bool { return isGuardedBy(user, other, admission, webhooks) },
	} {
		for _, user := range releases {
			for _, other := range releases {
				if !reaches(releases, other, user) && !reaches(releases, user, other) && needs(user, other) {
					user.dependsOn = append(user.dependsOn, other.Name)
				}
			}
		}
	}
}

// reaches reports whether a release is another, or depends on it in any number of steps.
func reaches(releases []*Release, from, to *Release) bool {
	found := []*Release{from}
	for n := 0; n < len(found); n++ {
		for _, next := range releases {
			if slices.Contains(found[n].dependsOn, next.Name) && !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return slices.Contains(found, to)
}

func (r *Release) has(ref object.Ref) bool { return slices.Contains(r.objects, ref) }

func usesKindOf(user, other *Release, apis object.APIs) bool {
	return slices.ContainsFunc(user.objects, func(ref object.Ref) bool {
		resource, _ := apis.Preferred(ref.GroupKind())
		definition := object.NewRef(object.CRD, "", resource.GroupResource().String())
		return !ref.IsBuiltIn() && other.has(definition) && !user.has(definition)
	})
}

func followsInFlux(user, other *Release) bool {
	return user.manager != nil && other.manager != nil && slices.ContainsFunc(object.Maps(user.manager.Live.Object, "spec", "dependsOn"), func(entry map[string]any) bool {
		return other.manager.Ref == object.NewRef(object.FluxHelmRelease, cmp.Or(object.String(entry, "namespace"), user.manager.Ref.Namespace), object.String(entry, "name"))
	})
}

// servesWebhookOf is for a server that comes after its webhook, as Istio's does. Its run proves that webhook.
func servesWebhookOf(user, other *Release, webhooks []webhook.Webhook) bool {
	return slices.ContainsFunc(webhooks, func(hook webhook.Webhook) bool {
		service, _ := hook.Service()
		return other.has(hook.Configuration) && user.has(service)
	})
}

func isGuardedBy(user, other *Release, admission webhook.Admission, webhooks []webhook.Webhook) bool {
	return slices.ContainsFunc(webhooks, func(hook webhook.Webhook) bool {
		service, _ := hook.Service()
		guards := func(kind schema.GroupKind, namespace string) bool {
			return hook.Guards(admission.KindRequest(webhook.Create, kind, namespace, nil))
		}
		return other.has(service) && slices.ContainsFunc(user.objects, func(ref object.Ref) bool {
			return guards(ref.GroupKind(), ref.Namespace) || (ref.IsWorkload() && guards(object.Pod, ref.Namespace))
		})
	})
}
