package preflight

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/planner"
)

// orphanTimeout bounds the whole search for orphans, which only ever gives a warning.
const orphanTimeout = 15 * time.Second

// findOrphans reads nothing unless the run deletes a controller.
func (r Reader) findOrphans(ctx context.Context, a *planner.Analysis) check.Findings {
	ctx, cancel := context.WithTimeout(ctx, orphanTimeout)
	defer cancel()
	kinds := check.AbandonedKinds(a)
	findings, errs := make([]check.Findings, len(kinds)), make([]error, len(kinds))
	var group errgroup.Group
	group.SetLimit(kindsAtOnce)
	for n, kind := range kinds {
		group.Go(func() error {
			objects, err := r.Client.ListMetadata(ctx, kind.Resource, "", "")
			findings[n], errs[n] = check.Orphans(a, kind, objects), err
			return nil
		})
	}
	_ = group.Wait()
	return append(slices.Concat(findings...), check.OrphansUnknown(kinds, errs)...)
}
