package rollout

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// dropRefusedNulls reads a CRD only for a custom resource that has a null field, and whose kind the release does not define.
// Without the right to read it the nulls stay, and the server names any that it refuses.
func (i *Installer) dropRefusedNulls(ctx context.Context, input plan.Input) (err error) {
	crds := map[schema.GroupKind]*object.Object{}
	for _, crd := range input.Release.CRDs() {
		crds[object.DefinedKind(crd)] = crd
	}
	for n, d := range input.Desired {
		if !d.Served() || !d.HasNullField() {
			continue
		}
		crd, known := crds[d.Ref.GroupKind()]
		if !known {
			crd, err = i.Client.Get(ctx, cluster.CRDs, object.NewRef(object.CRD, "", d.Resource.GroupResource().String()))
			if err != nil && !apierrors.IsForbidden(err) {
				return err
			}
			crds[d.Ref.GroupKind()] = crd
		}
		if crd != nil {
			input.Desired[n] = d.WithoutRefusedNulls(crd)
		}
	}
	return nil
}
