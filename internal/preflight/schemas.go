package preflight

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
)

// kindsAtOnce bounds the pages of users' objects that are in memory.
const kindsAtOnce = 4

// checkSchemas checks the live objects that the run sends through another schema. For any other kind it reads none.
func (r Reader) checkSchemas(ctx context.Context, a *planner.Analysis, skipped []string) (check.Findings, error) {
	if slices.Contains(skipped, string(check.CRDDropsData)) && slices.Contains(skipped, string(check.CRDInvalidatesObjects)) {
		return nil, nil
	}
	updates, err := r.crdUpdates(ctx, a)
	if err != nil {
		return nil, err
	}
	findings, rewritten := make([]check.Findings, len(updates)), a.Rewritten()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kindsAtOnce)
	for n, update := range updates {
		changes := update.SchemaChanges(rewritten)
		if len(changes) == 0 {
			continue
		}
		group.Go(func() error {
			impact := &check.SchemaImpact{CRD: object.RefOf(update.Live)}
			for _, change := range changes {
				err := r.checkObjects(ctx, a, update.Live, change, impact)
				if errors.Is(err, cluster.ErrUnreadable) {
					impact.Unread = err
				} else if err != nil {
					return fmt.Errorf("%s: checking its objects against the new schema: %w", impact.CRD, err)
				}
			}
			findings[n] = impact.Findings()
			return nil
		})
	}
	err = group.Wait()
	return slices.Concat(findings...), err
}

// crdUpdates leaves out another's CRD that is off limits, since a release needs no right on what it does not ship.
func (r Reader) crdUpdates(ctx context.Context, a *planner.Analysis) (updates []crd.Update, err error) {
	for _, t := range a.Targets {
		if update, isCRD := t.CRDUpdate(); isCRD {
			updates = append(updates, update)
		}
	}
	for _, ref := range a.OthersCRDs() {
		live, err := r.Client.Get(ctx, cluster.CRDs, ref)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		if live != nil {
			updates = append(updates, crd.Unchanged(live))
		}
	}
	return updates, nil
}

func (r Reader) checkObjects(
	ctx context.Context, a *planner.Analysis, definition *object.Object, change crd.Change, impact *check.SchemaImpact,
) error {
	switch {
	case !change.Read.Served():
		return fmt.Errorf("%w: %s is not served", cluster.ErrUnreadable, change.Old.Version)
	case a.Snapshot.NeedsDeadConversion(definition, change.Read.Version):
		return fmt.Errorf("%w: its conversion webhook is down", cluster.ErrUnreadable)
	}
	var schemas crd.Comparison
	return r.Client.EachCustomPage(ctx, definition, change.Read, func(page []*object.Object) (err error) {
		for _, live := range page {
			after, whole := a.AfterRun(live)
			if after == nil || !change.Reaches(live) {
				continue
			}
			if change.Partial {
				impact.Unread = fmt.Errorf("%s is not served, and %s may not show all its fields", change.Old.Version, change.Read.Version)
			}
			// A kind without objects costs no compilation.
			if schemas.New == nil {
				schemas, err = change.Compile()
				if err != nil {
					return fmt.Errorf("%w: %w", cluster.ErrUnreadable, err)
				}
			}
			impact.Dropped.Add(object.RefOf(live), schemas.Dropped(after)...)
			if whole {
				impact.Broken.Add(object.RefOf(live), schemas.Broken(ctx, after)...)
			}
		}
		return nil
	})
}
