package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/staged-installer/installer/internal/object"
)

// probePod passes the restricted Pod Security level. It is only ever sent as a dry-run.
const probePod = `{"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
	"containers": [{"name": "probe", "image": "probe.invalid/probe",
	"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}`

// skeletons holds the least valid content of built-in kinds that webhooks commonly guard.
var skeletons = map[schema.GroupKind]string{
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

// skeleton returns an object that is as valid as can be guessed.
func (p *Plan) skeleton(resource Resource) *object.Object {
	o := &object.Object{Object: map[string]any{}}
	if crd := p.crdOf(resource.GroupKind()); crd != nil {
		version := object.Named(p.effective(crd).Object, resource.Version, "spec", "versions")
		root := object.Map(version, "schema", "openAPIV3Schema")
		o.Object = leastObject(root)
		// Many webhooks assume a spec that their schema does not demand.
		if spec := object.Map(root, "properties", "spec"); spec != nil {
			o.Object["spec"] = leastValue(spec)
		}
	} else if content := skeletons[resource.GroupKind()]; content != "" {
		_ = json.Unmarshal([]byte(content), &o.Object)
	}
	o.SetGroupVersionKind(resource.GroupVersion().WithKind(resource.Kind))
	return o
}

func leastObject(schema map[string]any) map[string]any {
	fields := map[string]any{}
	for _, name := range object.Strings(schema, "required") {
		fields[name] = leastValue(object.Map(schema, "properties", name))
	}
	return fields
}

func leastValue(schema map[string]any) any {
	if choices, _ := schema["enum"].([]any); len(choices) > 0 {
		return choices[0]
	}
	const plenty = 64
	switch object.String(schema, "type") {
	case "string":
		return strings.Repeat("a", int(min(max(object.Int(schema, 1, "minLength"), 1), plenty)))
	case "integer", "number":
		return object.Int(schema, min(1, object.Int(schema, 1, "maximum")), "minimum")
	case "boolean":
		return false
	case "array":
		items := []any{}
		for range min(object.Int(schema, 0, "minItems"), plenty) {
			items = append(items, leastValue(object.Map(schema, "items")))
		}
		return items
	}
	if object.Bool(schema, "x-kubernetes-int-or-string") {
		return int64(1)
	}
	return leastObject(schema)
}
