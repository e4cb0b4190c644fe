package rollout_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestReleasesShareOneListOfTheirCRDs(t *testing.T) {
	e := begin(t)
	var requests []rollout.ApplyRequest
	var names []string
	for n := range 3 {
		names = append(names, fmt.Sprint(e.Name, "-", n))
		requests = append(requests, e.release(names[n], strings.ReplaceAll(gadgetCRD(narrow("v1")), "NAME", fmt.Sprint("NAME-", n))))
	}
	applyAll := func() (changes int) {
		e.installer.Reads = cluster.NewReads()
		e.installer.Reads.Cover(names)
		for _, result := range e.installer.ApplyAll(t.Context(), requests) {
			changes += len(e.succeeds(result).Changes)
		}
		return changes
	}
	applyAll()
	changes := 0
	sent := e.requests(func() { changes = applyAll() })
	if lists := count(sent, "GET", "/customresourcedefinitions"); lists != 1 || changes != 0 {
		t.Errorf("a no-op has made %d changes, and sent %v", changes, sent)
	}
}

func TestDependantIsRenderedAgainOnlyAfterAChange(t *testing.T) {
	e := beginWithChart(t)
	e.write("app/templates/seen.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: seen},
  data: {gadgets: "{{ .Capabilities.APIVersions.Has "NAME.test/v1" }}"}}`)
	base := e.release(e.Name+"-base", gadgetCRD(narrow("v1")))
	// A rendering reads the stored revision, for its generated values.
	revisionReads := func(dependsOn ...string) (n int) {
		dependant := e.fromConfig("")
		dependant.Release.DependsOn = dependsOn
		e.installer.Reads = cluster.NewReads()
		for _, request := range e.requests(func() {
			requests, err := e.installer.RenderAll(t.Context(), []rollout.ApplyRequest{base, dependant})
			e.Check(err)
			for _, result := range e.installer.ApplyAll(t.Context(), requests) {
				e.succeeds(result)
			}
		}) {
			if strings.HasPrefix(request, "GET ") && strings.Contains(request, "/secrets/staged-installer."+e.Name+".") {
				n++
			}
		}
		return n
	}
	revisionReads(base.Release.Name)
	seen := e.find(configMap("seen", ""))
	e.equal("what the chart has seen", fmt.Sprint(seen.Object["data"]), "map[gadgets:true]")
	if dependent, alone := revisionReads(base.Release.Name), revisionReads(); dependent != alone || alone == 0 {
		t.Errorf("a no-op reads the revision %d times as a dependant, and %d times alone", dependent, alone)
	}
}
