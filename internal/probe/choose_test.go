package probe

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

func TestProbesMatchTheirWebhook(t *testing.T) {
	parse := func(text string) *object.Object {
		o := &object.Object{}
		if err := yaml.Unmarshal([]byte("{"+text+"}"), &o.Object); err != nil {
			t.Fatal(err)
		}
		return o
	}
	scope := plan.Scope{ProbeNamespaces: []string{"own", "other"}}
	scope.Namespaces = map[string]labels.Set{"other": {"guarded": "yes"}}
	scope.APIs.Kinds = map[schema.GroupKind][]object.Resource{}
	for resource, kind := range map[string]schema.GroupKind{
		"configmaps": object.ConfigMap, "widgets": {Group: "z.test", Kind: "Widget"}, "gadgets": {Group: "a.test", Kind: "Gadget"},
	} {
		version := schema.GroupVersionResource{Group: kind.Group, Version: "v1", Resource: resource}
		scope.APIs.Kinds[kind] = []object.Resource{{GroupVersionResource: version, Kind: kind.Kind, Namespaced: true}}
	}
	scope.Samples = []*object.Object{parse(`apiVersion: z.test/v1, kind: Widget, spec: {size: a}`)}
	crds := object.CRD.WithVersion("v1").GroupVersion().WithResource("customresourcedefinitions")
	scope.APIs.Kinds[object.CRD] = []object.Resource{{GroupVersionResource: crds, Kind: object.CRD.Kind}}
	scope.Existing = []*object.Object{parse(`apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.z.test}`)}
	for _, name := range []string{"a", "b", "c"} {
		scope.Existing = append(scope.Existing, parse(`apiVersion: v1, kind: ConfigMap, metadata: {namespace: own, name: `+name+`}`))
	}
	rule := func(operation, resource string) string {
		return fmt.Sprintf(`rules: [{apiGroups: ["*"], apiVersions: [v1], operations: [%q], resources: [%q]}]`, operation, resource)
	}
	const name = "/" + object.ProbeManager
	for spec, want := range map[string]string{
		rule("*", "configmaps"):                     "[UPDATE ConfigMap/own/a UPDATE ConfigMap/own/b CREATE ConfigMap/own" + name + "]",
		rule("CREATE", "*"):                         "[CREATE ConfigMap/own" + name + " CREATE Widget/own" + name + " CREATE Gadget/own" + name + " CREATE CustomResourceDefinition" + name + "]",
		rule("UPDATE", "*"):                         "[UPDATE ConfigMap/own/a UPDATE ConfigMap/own/b]",
		rule("UPDATE", "customresourcedefinitions"): "[UPDATE CustomResourceDefinition/widgets.z.test]",
		rule("DELETE", "*"):                         "[]",
		rule("*", "configmaps") + `, objectSelector: {matchLabels: {a: b}}`:              "[CREATE ConfigMap/own" + name + "]",
		rule("*", "configmaps") + `, namespaceSelector: {matchLabels: {guarded: "yes"}}`: "[CREATE ConfigMap/other" + name + "]",
	} {
		hook := webhook.Webhooks(parse(`webhooks: [{name: a.test, ` + spec + `}]`))[0]
		var got []string
		for _, probe := range For(hook, scope) {
			got = append(got, string(probe.Operation), object.RefOf(probe.Object).String())
			if !hook.Guards(scope.Request(probe.Operation, probe.Object)) {
				t.Errorf("%s: %s does not match", spec, object.RefOf(probe.Object))
			}
			if probe.Object.GetKind() == "Widget" && object.String(probe.Object.Object, "spec", "size") != "a" {
				t.Errorf("the Widget is not made from its sample: %v", probe.Object)
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s:\ngot  %v\nwant %s", spec, got, want)
		}
	}
}
