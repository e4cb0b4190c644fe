package importer

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

func TestDependenciesFollowKindsAndWebhooksWithoutACycle(t *testing.T) {
	kind := schema.GroupKind{Group: "a.test", Kind: "Thing"}
	apis := object.APIs{Kinds: map[schema.GroupKind][]object.Resource{
		kind:             {{GroupVersionResource: schema.GroupVersionResource{Group: "a.test", Version: "v1", Resource: "things"}, Kind: "Thing"}},
		object.ConfigMap: {{GroupVersionResource: schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, Kind: "ConfigMap", Namespaced: true}},
	}}
	var guard object.Object
	if err := yaml.Unmarshal([]byte(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: guard},
		webhooks: [{name: guard, clientConfig: {service: {namespace: a, name: guard}},
		rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}]}`), &guard.Object); err != nil {
		t.Fatal(err)
	}
	settings := object.NewRef(object.ConfigMap, "a", "settings")
	releases := []*Release{
		{Name: "app", objects: []object.Ref{settings, object.NewRef(kind, "", "one")}},
		{Name: "guard", objects: []object.Ref{object.RefOf(&guard), object.NewRef(object.Service, "a", "guard"), object.NewRef(kind, "", "two")}},
		{Name: "kinds", objects: []object.Ref{settings, object.NewRef(object.CRD, "", "things.a.test")}},
		{Name: "other", objects: []object.Ref{object.NewRef(object.Secret, "a", "key")}},
	}
	addDependencies(releases, webhook.Admission{APIs: apis}, webhook.Webhooks(&guard))
	var got []string
	for _, release := range releases {
		got = append(got, fmt.Sprint(release.Name, release.dependsOn))
	}
	if want := []string{"app[kinds guard]", "guard[kinds]", "kinds[]", "other[]"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachReleaseGetsANameOfItsOwn(t *testing.T) {
	var got []string
	for _, release := range named([]*Release{{HelmName: "web", Namespace: "a"}, {HelmName: "web", Namespace: "b"}, {HelmName: "web.a"}, {HelmName: "db"}}) {
		got = append(got, release.Name)
	}
	if want := []string{"db", "web-a", "web-a-2", "web-b"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
