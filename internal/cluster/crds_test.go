package cluster

import (
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
)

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
