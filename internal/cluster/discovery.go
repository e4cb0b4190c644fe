package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/staged-installer/installer/internal/object"
)

// Discover reads which kinds the cluster serves. Nothing is kept on disk, and a broken group fails only itself.
func (c *Client) Discover(ctx context.Context) (object.APIs, error) {
	return Shared(ctx, c, "discovery", func() (object.APIs, error) { return c.discover(ctx) })
}

func (c *Client) discover(ctx context.Context) (object.APIs, error) {
	refusals := 0
	apis, err := Fetch(ctx, c, func() (object.APIs, error) {
		apis, err := c.discoverOnce(ctx)
		// One refusal lets a credential plugin renew its token; more mean wrong credentials.
		if apierrors.IsUnauthorized(err) {
			if refusals++; refusals > 2 {
				return apis, NoRetry(err)
			}
		}
		return apis, err
	})
	if err != nil {
		return apis, fmt.Errorf("cannot use the cluster at %s: %w", c.Config.Host, err)
	}
	return apis, nil
}

// Version returns the API server's version.
func (c *Client) Version(ctx context.Context) (string, error) {
	info, err := Shared(ctx, c, "version", func() (*version.Info, error) {
		return Fetch(ctx, c, func() (*version.Info, error) { return c.Typed.ServerVersionWithContext(ctx) })
	})
	if err != nil {
		return "", fmt.Errorf("cannot use the cluster at %s: %w", c.Config.Host, err)
	}
	return info.GitVersion, nil
}

func (c *Client) discoverOnce(ctx context.Context) (object.APIs, error) {
	apis := object.APIs{Kinds: map[schema.GroupKind][]object.Resource{}, Failed: map[string]bool{}}
	groups, lists, err := c.Typed.ServerGroupsAndResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return apis, err
	}
	for version := range failed {
		apis.Failed[version.Group] = true
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			continue
		}
		preferred := slices.ContainsFunc(groups, func(g *metav1.APIGroup) bool { return g.PreferredVersion.GroupVersion == list.GroupVersion })
		for _, served := range list.APIResources {
			if strings.Contains(served.Name, "/") || !slices.Contains(served.Verbs, "get") {
				continue
			}
			resource := object.Resource{GroupVersionResource: version.WithResource(served.Name), Kind: served.Kind, Namespaced: served.Namespaced}
			versions := apis.Kinds[resource.GroupKind()]
			if preferred {
				apis.Kinds[resource.GroupKind()] = slices.Insert(versions, 0, resource)
			} else {
				apis.Kinds[resource.GroupKind()] = append(versions, resource)
			}
		}
	}
	return apis, nil
}

func builtIn(group, resource, kind string, namespaced bool) object.Resource {
	return object.Resource{
		GroupVersionResource: schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource},
		Kind:                 kind, Namespaced: namespaced,
	}
}

// Resources that every supported cluster serves.
var (
	APIServices       = builtIn("apiregistration.k8s.io", "apiservices", "APIService", false)
	CRDs              = builtIn("apiextensions.k8s.io", "customresourcedefinitions", "CustomResourceDefinition", false)
	DisruptionBudgets = builtIn("policy", "poddisruptionbudgets", "PodDisruptionBudget", true)
	EndpointSlices    = builtIn("discovery.k8s.io", "endpointslices", "EndpointSlice", true)
	Mutating          = builtIn("admissionregistration.k8s.io", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration", false)
	Namespaces        = builtIn("", "namespaces", "Namespace", false)
	Pods              = builtIn("", "pods", "Pod", true)
	ReplicaSets       = builtIn("apps", "replicasets", "ReplicaSet", true)
	Secrets           = builtIn("", "secrets", "Secret", true)
	Services          = builtIn("", "services", "Service", true)
	Validating        = builtIn("admissionregistration.k8s.io", "validatingwebhookconfigurations", "ValidatingWebhookConfiguration", false)
	ConfigMaps        = builtIn("", "configmaps", "ConfigMap", true)
	VolumeClaims      = builtIn("", "persistentvolumeclaims", "PersistentVolumeClaim", true)
)
