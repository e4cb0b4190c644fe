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
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// kindsAtOnce bounds the pages of users' objects that are in memory.
const kindsAtOnce = 4

// checkSchemas judges the live objects that the run sends through another schema. For any other kind it reads none.
func (r Reader) checkSchemas(ctx context.Context, a *plan.Analysis) (check.Findings, error) {
	if a.Options.Skips(string(check.CRDDropsData)) && a.Options.Skips(string(check.CRDInvalidatesObjects)) {
		return nil, nil
	}
	others, err := r.othersCRDs(ctx, a)
	if err != nil {
		return nil, err
	}
	targets := slices.Concat(a.Targets, others)
	findings := make([]check.Findings, len(targets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kindsAtOnce)
	for n, t := range targets {
		changes := a.SchemaChanges(t)
		if len(changes) == 0 {
			continue
		}
		group.Go(func() error {
			impact := &check.SchemaImpact{CRD: t.Ref}
			for _, change := range changes {
				err := r.judgeObjects(ctx, a, t, change, impact)
				if errors.Is(err, cluster.ErrUnreadable) {
					impact.Unread = err
				} else if err != nil {
					return fmt.Errorf("%s: checking its objects against the new schema: %w", t.Ref, err)
				}
			}
			findings[n] = impact.Findings()
			return nil
		})
	}
	err = group.Wait()
	return slices.Concat(findings...), err
}

// othersCRDs leaves out a CRD that is off limits, since a release needs no right on what it does not ship.
func (r Reader) othersCRDs(ctx context.Context, a *plan.Analysis) (crds []*plan.Target, err error) {
	for _, ref := range a.OthersCRDs() {
		live, err := r.Client.Get(ctx, cluster.CRDs, ref)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		} else if live != nil {
			crds = append(crds, plan.UnchangedCRD(live))
		}
	}
	return crds, nil
}

func (r Reader) judgeObjects(
	ctx context.Context, a *plan.Analysis, crd *plan.Target, change plan.SchemaChange, impact *check.SchemaImpact,
) error {
	switch {
	case !change.Read.Served():
		return fmt.Errorf("%w: %s is not served", cluster.ErrUnreadable, change.Old.Version)
	case a.Snapshot.NeedsDeadConversion(crd.Live, change.Read.Version):
		return fmt.Errorf("%w: its conversion webhook is down", cluster.ErrUnreadable)
	}
	var judge check.SchemaChange
	return r.Client.EachCustomPage(ctx, crd.Live, change.Read, func(page []*object.Object) (err error) {
		for _, live := range page {
			after, whole := a.AfterRun(live)
			if after == nil || !change.Reaches(live) {
				continue
			}
			if change.Partial {
				impact.Unread = fmt.Errorf("%s is not served, and %s may not show all its fields", change.Old.Version, change.Read.Version)
			}
			// A kind without objects costs no compilation.
			if judge.New == nil {
				if judge, err = compile(change); err != nil {
					return fmt.Errorf("%w: %w", cluster.ErrUnreadable, err)
				}
			}
			if impact.Dropped.Add(object.RefOf(live), judge.Dropped(after)...); whole {
				impact.Broken.Add(object.RefOf(live), judge.Broken(ctx, after)...)
			}
		}
		return nil
	})
}

func compile(change plan.SchemaChange) (judge check.SchemaChange, err error) {
	if judge.Old, err = check.CompileSchema(change.Old.OpenAPI, change.Old.KeepsUnknown); err != nil {
		// A CRD from before v1 may have no structural schema. It then has no defaults either.
		judge.Old, err = check.CompileSchema(nil, true)
	}
	if err == nil {
		judge.New, err = check.CompileSchema(change.New.OpenAPI, change.New.KeepsUnknown)
	}
	return judge, err
}
