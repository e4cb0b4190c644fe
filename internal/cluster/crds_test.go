package cluster

import (
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

func TestWithSchemasTrustsOnlyTheVersionsThatWereStored(t *testing.T) {
	parse := func(text string) *object.Object {
		o := &object.Object{}
		if err := yaml.Unmarshal([]byte(text), &o.Object); err != nil {
			t.Fatal(err)
		}
		return o
	}
	applied := parse(`{metadata: {name: a}, spec: {scope: Cluster, versions: [{name: v1, schema: {type: object}}]}}`)
	for stored, trusted := range map[string]bool{"same": true, "other": false, "": false} {
		read := outline{crd: parse(`{metadata: {name: a}, spec: {scope: Cluster, versions: [{name: v1}]}}`), versions: "same"}
		live := withSchemas(read, applied, record.Stored{Versions: stored})
		if (live != nil) != trusted || (trusted && !reflect.DeepEqual(live, applied)) {
			t.Errorf("with the digest %q: got %v", stored, live)
		}
	}
}
