package rollout

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
)

// orphanTimeout bounds the whole search for orphans, which only ever gives a warning.
const orphanTimeout = 15 * time.Second

// checkUsersObjects runs the checks that read objects which are too many for a snapshot.
func (i *Installer) checkUsersObjects(ctx context.Context, a *plan.Analysis) (check.Findings, error) {
	findings, err := i.checkSchemas(ctx, a)
	if err != nil {
		return nil, err
	}
	return append(findings, i.findOrphans(ctx, a)...), nil
}

// findOrphans reads nothing unless the run deletes a controller.
func (i *Installer) findOrphans(ctx context.Context, a *plan.Analysis) check.Findings {
	ctx, cancel := context.WithTimeout(ctx, orphanTimeout)
	defer cancel()
	kinds := a.AbandonedKinds()
	findings := make([]check.Findings, len(kinds))
	var group errgroup.Group
	group.SetLimit(kindsAtOnce)
	for n, kind := range kinds {
		group.Go(func() error {
			objects, err := i.Client.ListMetadata(ctx, kind.Resource, "", "")
			if findings[n] = check.Orphans(a, kind, objects); err != nil {
				findings[n] = check.Findings{check.OrphansUnknown(kind, err)}
			}
			return nil
		})
	}
	_ = group.Wait()
	return slices.Concat(findings...)
}
