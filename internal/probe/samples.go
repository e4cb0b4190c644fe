package probe

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// probePod passes the restricted Pod Security level. It is only ever sent as a dry-run.
const probePod = `{"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
	"containers": [{"name": "probe", "image": "probe.invalid/probe",
	"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}`

// builtInSamples holds the least valid content of built-in kinds that webhooks commonly guard.
var builtInSamples = map[schema.GroupKind]string{
	object.ConfigMap:      `{}`,
	object.Secret:         `{}`,
	object.ServiceAccount: `{}`,
	object.Namespace:      `{}`,
	object.Service:        `{"spec": {"clusterIP": "None"}}`,
	object.Pod:            `{"spec": ` + probePod + `}`,
	object.Deployment: `{"spec": {"selector": {"matchLabels": {"app": "probe"}},
		"template": {"metadata": {"labels": {"app": "probe"}}, "spec": ` + probePod + `}}}`,

	{Group: "networking.k8s.io", Kind: "Ingress"}: `{"spec": {"rules": [{"host": "probe.invalid"}]}}`,
}

// sample returns an object of the resource that is as valid as can be guessed.
func sample(scope plan.Scope, resource object.Resource) *object.Object {
	kind := resource.GroupVersion().WithKind(resource.Kind)
	for _, known := range scope.Samples {
		if known.GroupVersionKind() == kind {
			return known.DeepCopy()
		}
	}
	o := &object.Object{Object: map[string]any{}}
	if content := builtInSamples[resource.GroupKind()]; content != "" {
		_ = json.Unmarshal([]byte(content), &o.Object)
	}
	o.SetGroupVersionKind(kind)
	return o
}
