package object

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestBuiltInGroupsAreThoseOfClientGo(t *testing.T) {
	want := sets.New(CRD.Group, APIService.Group)
	for kind := range scheme.Scheme.AllKnownTypes() {
		want.Insert(kind.Group)
	}
	if differing := want.SymmetricDifference(sets.New(builtInGroups...)); differing.Len() > 0 {
		t.Errorf("only one of the lists has %q", sets.List(differing))
	}
}
