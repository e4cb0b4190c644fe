package gather

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// checkStrays is checkBinding for a release without a record. Where the command leaves the namespace or the chart's name open,
// the release's live objects may show that the default is the wrong one.
func (r Reader) checkStrays(ctx context.Context, request Request, input facts.Input) (check.Findings, error) {
	namespace := request.Release.Namespace
	_, exists := input.Snapshot.Namespaces[namespace]
	switch {
	case len(input.History.Inventory) > 0:
		return nil, nil
	case request.NamespaceIsDefault:
		namespace = ""
	case request.Chart == nil, request.Release.ReleaseName != "", !exists:
		return nil, nil
	}
	var resources []object.Resource
	for _, d := range input.Missing() {
		resources = append(resources, d.Resource)
	}
	labelled, err := r.labelled(ctx, object.Unique(resources), namespace, request.Release.Name)
	return check.Strays(input, labelled).Finished(request.SkipChecks), err
}

// labelled lists the metadata of a release's objects, as far as the user may.
func (r Reader) labelled(ctx context.Context, resources []object.Resource, namespace, release string) ([]*object.Object, error) {
	lists := make([][]*object.Object, len(resources))
	group, ctx := errgroup.WithContext(ctx)
	for n, resource := range resources {
		group.Go(func() (err error) {
			lists[n], err = r.Client.ListMetadata(ctx, resource, namespace, labels.Set{object.ReleaseLabel: release}.String())
			if cluster.LacksRight(err) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(lists...), err
}
