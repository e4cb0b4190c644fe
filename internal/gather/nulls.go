package gather

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

// withoutRefusedNulls reads a CRD only for a custom resource that has a null field, and whose kind the release does not define.
// Without the right to read it the nulls stay, and the server names any that it refuses.
func (r Reader) withoutRefusedNulls(ctx context.Context, release record.Release, desired []facts.Desired) (_ []facts.Desired, err error) {
	desired = slices.Clone(desired)
	defined := map[schema.GroupKind]*object.Object{}
	for _, definition := range release.CRDs() {
		defined[object.DefinedKind(definition)] = definition
	}
	for n, d := range desired {
		if !d.Served() || d.Ref.IsBuiltIn() || !crd.HasNullField(d.Object.Object) {
			continue
		}
		definition, known := defined[d.Ref.GroupKind()]
		if !known {
			definition, err = r.Client.Get(ctx, cluster.CRDs, object.NewRef(object.CRD, "", d.Resource.GroupResource().String()))
			if err != nil && !apierrors.IsForbidden(err) {
				return nil, err
			}
			defined[d.Ref.GroupKind()] = definition
		}
		if definition != nil {
			desired[n].Object = crd.WithoutRefusedNulls(d.Object, definition) // The digest stays that of the shipped object.
		}
	}
	return desired, nil
}
