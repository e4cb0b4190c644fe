//go:build linux

package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

const gadgetsCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.sample.test},
	spec: {group: sample.test, scope: Cluster, names: {kind: Gadget, plural: gadgets},
	versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`

func TestPrune(t *testing.T) {
	e, sample := begin(t)
	sample.With(configMap("old", "")).With(widget("old")).With(gadgetsCRD).
		With("{apiVersion: v1, kind: Namespace, metadata: {name: sample-extra}}").
		With(configMap("pinned", "")).Patch("ConfigMap/pinned", "metadata: {annotations: {staged-installer/prune: disabled}}").Apply()
	e.Create(configMap("unlisted", ""))

	sample.Apply("Left in the cluster", "CustomResourceDefinition/gadgets.sample.test", "Namespace/sample-extra", "ConfigMap/sample/pinned")
	e.Absent("ConfigMap/sample/old", "Widget/default/old")
	e.UIDs("CustomResourceDefinition/gadgets.sample.test", "Namespace/sample-extra", "ConfigMap/sample/pinned", "ConfigMap/sample/unlisted")
	settled(e, sample)
}

func TestKindThatIsNoLongerServedCountsAsGone(t *testing.T) {
	e, sample := begin(t)
	e.Create(gadgetsCRD)
	sample.With("{apiVersion: sample.test/v1, kind: Gadget, metadata: {name: g}}").Apply()
	e.Delete("CustomResourceDefinition/gadgets.sample.test")
	e.Eventually("the CRD is gone", func() bool { return e.Find("CustomResourceDefinition/gadgets.sample.test") == nil })
	sample.Apply()
	settled(e, sample)
}

func TestCutOffFilePrunesNothing(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	e.StoresNothing(func() {
		sample.First(6).Run("apply").Exits(2, "unsafe-prune", "9 of the release's 15 objects", "--allow-mass-prune")
		sample.Without("Service/webhook").Run("apply").Exits(2, "unsafe-prune Service/sample/webhook")
		sample.Without("Deployment/webhook").Run("apply", "--allow-mass-prune").Exits(2, "unsafe-prune Deployment/sample/webhook")
	})
	sample.First(6).Run("apply", "--allow-mass-prune").Exits(0)
	e.Absent(deployment, configHook, settings)
}

func TestFailedDeleteDoesNotStopTheOthers(t *testing.T) {
	e, sample := begin(t)
	sample.With(configMap("refused", "")).With(configMap("old", "")).With(configMap("swapped", "")).Apply()
	var swap sync.Once
	flags := e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/refused"):
			http.Error(w, "not today", http.StatusForbidden)
			return
		case r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/swapped"):
			swap.Do(func() {
				e.Delete("ConfigMap/sample/swapped")
				e.Create(configMap("swapped", "whose: theirs"))
			})
		}
		next.ServeHTTP(w, r)
	})
	sample.Run("apply", flags...).Exits(1, "deleting ConfigMap/sample/refused")
	e.Absent("ConfigMap/sample/old")

	sample.Apply()
	e.Absent("ConfigMap/sample/refused")
	kit.Equal(e, "the object that took the name", e.Field("ConfigMap/sample/swapped", "data", "whose"), "theirs")
	settled(e, sample)
}
