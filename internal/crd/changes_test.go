package crd

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
)

func parse(t *testing.T, text string) *object.Object {
	t.Helper()
	o := &object.Object{}
	if err := yaml.Unmarshal([]byte(text), o); err != nil {
		t.Fatal(err)
	}
	return o
}

// define takes each version as its name and the properties of its spec. The first is the stored one.
func define(t *testing.T, versions ...[2]string) *object.Object {
	var entries []string
	for n, version := range versions {
		entries = append(entries, fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema:
			{type: object, properties: {spec: {type: object, properties: {%s}}}}}}`, version[0], n == 0, version[1]))
	}
	return parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, status: {storedVersions: [`+versions[0][0]+`]},
		spec: {group: a.test, names: {kind: Gadget, plural: gadgets}, versions: [`+strings.Join(entries, ", ")+`]}}`)
}

func TestWhatAnUpdateDoesToAnObject(t *testing.T) {
	const size, both = "size: {type: string}", "size: {type: string}, owner: {type: string}"
	type versions = [][2]string
	gadget := parse(t, `{apiVersion: a.test/v1, kind: Gadget, metadata: {name: g}, spec: {size: big, owner: me}}`)
	for name, test := range map[string]struct {
		live, shipped versions
		// rewrittenAs is the version in which the release writes the object, or "".
		rewrittenAs, want string
	}{
		"the same schema":     {versions{{"v1", both}}, versions{{"v1", both}}, "", ""},
		"another description": {versions{{"v1", size}}, versions{{"v1", "size: {type: string, description: new}"}}, "", ""},
		"a dropped field":     {versions{{"v1", both}}, versions{{"v1", size}}, "", "v1 → v1 drops [spec.owner], breaks 0"},
		"a tighter field": {
			versions{{"v1", both}}, versions{{"v1", "size: {type: string, enum: [small]}, owner: {type: string}"}}, "", "v1 → v1 drops [], breaks 1",
		},
		"a narrower stored version":    {versions{{"v1", both}}, versions{{"v2", size}, {"v1", both}}, "", "v1 → v2 drops [spec.owner], breaks 0"},
		"a narrower version unused":    {versions{{"v1", both}}, versions{{"v1", both}, {"v2", size}}, "", ""},
		"a narrower version for write": {versions{{"v1", both}}, versions{{"v1", both}, {"v2", size}}, "v2", "v1 → v2 drops [spec.owner], breaks 0"},
	} {
		shipped := define(t, test.shipped...)
		rewritten := map[object.Ref]object.Resource{}
		for _, resource := range object.DefinedResources(shipped) {
			if resource.Version == test.rewrittenAs {
				rewritten[object.RefOf(gadget)] = resource
			}
		}
		var got []string
		for _, change := range (Update{Live: define(t, test.live...), Shipped: shipped, Sent: shipped, Changes: true}).SchemaChanges(rewritten) {
			schemas, err := change.Compile()
			if err != nil {
				t.Fatal(err)
			}
			if change.Reaches(gadget) {
				got = append(got, fmt.Sprintf("%s → %s drops %v, breaks %d",
					change.Old.Version, change.New.Version, schemas.Dropped(gadget), len(schemas.Broken(t.Context(), gadget))))
			}
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestObjectsMigrateToAVersionThatIsServedAlready(t *testing.T) {
	v1, v2, v3 := [2]string{"v1"}, [2]string{"v2"}, [2]string{"v3"}
	for want, update := range map[string]Update{
		"[] to v1":   {Live: define(t, v1), Shipped: define(t, v1, v2)},
		"[v1] to v2": {Live: define(t, v1, v2), Shipped: define(t, v3, v2)},
		"[v1] to v3": {Live: define(t, v1), Shipped: define(t, v3)},
	} {
		if got := fmt.Sprint(update.DroppedVersions(), " to ", update.MigrationVersion()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyNullsThatTheSchemaRefusesAreDropped(t *testing.T) {
	definition := define(t, [2]string{"v1", "plain: {type: string}, may: {type: string, nullable: true}, free: {x-kubernetes-preserve-unknown-fields: true}"})
	o := parse(t, `{apiVersion: a.test/v1, kind: Gadget, spec: {plain: null, unknown: null, may: null, free: {a: null}}}`)
	if got := fmt.Sprint(WithoutRefusedNulls(o, definition).Object["spec"]); got != "map[free:map[a:<nil>] may:<nil>]" || !HasNullField(o.Object) {
		t.Errorf("got %s from %v", got, o)
	}
}
