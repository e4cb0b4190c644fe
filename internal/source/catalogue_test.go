package source

import (
	"fmt"
	"testing"
)

func TestCatalogue(t *testing.T) {
	for ref, want := range map[string]string{
		"eck@3.1.0":                     "[https://download.elastic.co/downloads/eck/3.1.0/crds.yaml https://download.elastic.co/downloads/eck/3.1.0/operator.yaml]",
		"tekton-dashboard-full@v0.59.0": "[https://infra.tekton.dev/tekton-releases/dashboard/previous/v0.59.0/release-full.yaml]",
		"cert-manager@1.19.4":           "[https://github.com/cert-manager/cert-manager/releases/download/v1.19.4/cert-manager.yaml]",
	} {
		if entry, err := lookUp(ref); err != nil || fmt.Sprint(entry.addresses()) != want {
			t.Errorf("%s: %v, %v", ref, entry, err)
		}
	}
	if name := CatalogueName("eck@3.1.0.yaml"); name != "" {
		t.Errorf("a file was taken for the entry %s", name)
	}
}

// Knative's programs exit on an older cluster. The limit is in the package knative.dev/pkg/version of each release.
func TestLeastKubernetesOfKnative(t *testing.T) {
	for release, want := range map[string]string{
		"v1.17.2": "", "v1.18.0": "v1.31.0", "v1.20.3": "v1.32.0", "v1.21.0": "v1.33.0", "v1.21.2": "v1.33.0",
		"v1.22.0": "v1.34.0", "v1.23.0": "v1.34.0",
	} {
		entry, err := lookUp("knative-serving@" + release)
		if err != nil {
			t.Fatal(err)
		}
		if got := entry.LeastKubernetes(); got != want {
			t.Errorf("%s needs %q, want %q", release, got, want)
		}
	}
}
