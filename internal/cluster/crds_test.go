package cluster

import (
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
)

func TestWithoutFieldCutsOnlyTheSchemas(t *testing.T) {
	list := func(schema *apiextensionsv1.CustomResourceValidation) *apiextensionsv1.CustomResourceDefinitionList {
		crd := apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: "widgets.sample.test", Generation: 3},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: "sample.test", Scope: apiextensionsv1.NamespaceScoped,
				Conversion: &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter},
				Versions:   []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Schema: schema}, {Name: "v2", Schema: schema, Deprecated: true}},
			},
			Status: apiextensionsv1.CustomResourceDefinitionStatus{StoredVersions: []string{"v1"}},
		}
		return &apiextensionsv1.CustomResourceDefinitionList{Items: []apiextensionsv1.CustomResourceDefinition{crd, crd}}
	}
	whole, err := list(&apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	var got apiextensionsv1.CustomResourceDefinitionList
	if err := got.Unmarshal(withoutField(whole, schemaField)); err != nil || !reflect.DeepEqual(&got, list(nil)) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range whole {
		var before, after apiextensionsv1.CustomResourceDefinitionList
		if before.Unmarshal(whole[:size]) != nil && after.Unmarshal(withoutField(whole[:size], schemaField)) == nil {
			t.Errorf("a reply cut off at %d bytes became valid", size)
		}
	}
}

func TestWithSchemasTrustsOnlyWhatTheReleaseOwns(t *testing.T) {
	parse := func(text string) *object.Object {
		o := &object.Object{}
		if err := yaml.Unmarshal([]byte(text), &o.Object); err != nil {
			t.Fatal(err)
		}
		return o
	}
	applied := parse(`{metadata: {name: a}, spec: {scope: Cluster, conversion: {strategy: Webhook}, versions: [{name: v1, schema: {type: object}}]}}`)
	const ours = `{manager: us, operation: Apply, fieldsV1: {"f:spec": {"f:scope": {}, "f:versions": {}}}}`
	for _, c := range []struct {
		name, managedFields, versions string
		trusted                       bool
	}{
		{"untouched but for the conversion", ours, "{name: v1}", true},
		{"shared with another manager", ours + `, {manager: kubectl, operation: Apply, fieldsV1: {"f:spec": {"f:versions": {}}}}`, "{name: v1}", true},
		{"versions taken", `{manager: us, operation: Apply, fieldsV1: {"f:spec": {"f:scope": {}}}}`, "{name: v1}", false},
		{"versions patched by a migration", `{manager: us, operation: Apply, fieldsV1: {"f:spec": {"f:scope": {}}}},
			{manager: us, operation: Update, fieldsV1: {"f:spec": {"f:versions": {}}}}`, "{name: v1}", false},
		{"another field taken", `{manager: us, operation: Apply, fieldsV1: {"f:spec": {"f:versions": {}}}}`, "{name: v1}", false},
		{"managed fields reset", "", "{name: v1}", false},
		{"other versions", ours, "{name: v1}, {name: v2}", false},
	} {
		outline := parse(`{metadata: {name: a, managedFields: [` + c.managedFields + `]}, spec: {scope: Cluster, versions: [` + c.versions + `]}}`)
		live := withSchemas(outline, applied, "us")
		if (live != nil) != c.trusted {
			t.Errorf("%s: got %v", c.name, live)
		} else if live != nil && !reflect.DeepEqual(object.Value(live.Object, "spec", "versions"), object.Value(applied.Object, "spec", "versions")) {
			t.Errorf("%s: the schemas are not filled in: %v", c.name, live)
		}
	}
}
