package preflight

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
)

// lookUp reads what package safety has asked for. A read that no retry would cure becomes the list's failure.
// In a partial snapshot, one that the user may not make becomes a gap, and counts as empty.
func (r Reader) lookUp(
	ctx context.Context, snapshot facts.Snapshot, lookups []safety.Lookup, partial bool,
) (lists map[safety.Lookup]safety.List, gaps []string, err error) {
	results, errs := make([]safety.List, len(lookups)), make([]error, len(lookups))
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	wholeCluster := slices.Contains(lookups, safety.Lookup{})
	for n, lookup := range lookups {
		group.Go(func() error {
			if !lookup.IsSearch() {
				results[n].Objects, errs[n] = r.list(ctx, snapshot, lookup)
			} else if !wholeCluster || lookup.Namespace == "" {
				results[n], errs[n] = r.search(ctx, snapshot, lookup.Namespace)
			}
			return nil
		})
	}
	_ = group.Wait()
	lists = map[safety.Lookup]safety.List{}
	for n, lookup := range lookups {
		switch err := errs[n]; {
		case err == nil:
		case partial && cluster.LacksRight(err):
			gaps = append(gaps, err.Error())
		case cluster.LacksRight(err), errors.Is(err, cluster.ErrUnreadable):
			results[n].Failure = err.Error()
		default:
			return nil, nil, err
		}
		lists[lookup] = results[n]
	}
	return lists, gaps, nil
}

func (r Reader) list(ctx context.Context, snapshot facts.Snapshot, lookup safety.Lookup) ([]*object.Object, error) {
	resource, crd := resourceOf(snapshot, lookup.Kind)
	switch {
	case !resource.Served():
		return nil, nil
	case lookup.Kind == object.CRD:
		return r.Client.Outlines(ctx)
	case lookup.NeedsSpec():
		return r.Client.List(ctx, resource, lookup.Namespace, "")
	case crd == nil:
		return r.Client.ListMetadata(ctx, resource, lookup.Namespace, "")
	case snapshot.NeedsDeadConversion(crd, resource.Version):
		return nil, fmt.Errorf("%s: %w: their conversion webhook is down", resource.GroupResource(), cluster.ErrUnreadable)
	}
	return r.Client.CustomMetadata(ctx, crd, resource, lookup.Namespace)
}

// resourceOf prefers the version in which a kind is stored, since that needs no conversion. The CRD is nil if it was not read.
func resourceOf(snapshot facts.Snapshot, kind schema.GroupKind) (object.Resource, *object.Object) {
	resource, _ := snapshot.APIs.Preferred(kind)
	crd := snapshot.Live[object.NewRef(object.CRD, "", resource.GroupResource().String())]
	for _, outline := range snapshot.Lists[safety.Lookup{Kind: object.CRD}].Objects {
		if crd == nil && object.DefinedKind(outline) == kind {
			crd = outline
		}
	}
	if crd == nil || len(object.DefinedResources(crd)) == 0 {
		return resource, nil
	}
	return object.DefinedResources(crd)[0], crd
}

// search finds what has an owner or the installer's mark.
func (r Reader) search(ctx context.Context, snapshot facts.Snapshot, namespace string) (list safety.List, err error) {
	search := cluster.Search{Namespace: namespace, Matches: func(item *metav1.PartialObjectMetadata) bool {
		return len(item.OwnerReferences) > 0 || item.Annotations[object.PruneAnnotation] != ""
	}}
	for _, kind := range snapshot.APIs.SortedKinds() {
		resource, crd := resourceOf(snapshot, kind)
		switch {
		case safety.IsMadeByKubernetes(object.NewRef(kind, "", "")), namespace != "" && !resource.Namespaced:
		case crd == nil || !snapshot.NeedsDeadConversion(crd, resource.Version):
			search.Resources = append(search.Resources, resource)
		}
	}
	list.Objects, list.Skipped, err = r.Client.Search(ctx, search)
	return list, err
}

// CheckAgain repeats the lookups of an analysis, and returns the deletions of the stages that have become a loss since.
func (r Reader) CheckAgain(ctx context.Context, a *planner.Analysis, stages []plan.Stage) ([]plan.Loss, error) {
	lists, _, err := r.lookUp(ctx, a.Snapshot, slices.Collect(maps.Keys(a.Snapshot.Lists)), false)
	if err != nil {
		return nil, err
	}
	return a.LossesWith(lists, stages), nil
}
