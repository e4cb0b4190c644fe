package preflight

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/probe"
)

// tryUpdates returns what the planner must know of the writes that depend on a dry-run.
// A dry-run that gets no answer adds nothing: the write itself will tell.
func (r Reader) tryUpdates(ctx context.Context, targets []*order.Target) map[object.Ref]facts.DryRunResult {
	var mu sync.Mutex
	results := map[object.Ref]facts.DryRunResult{}
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for _, t := range targets {
		u := newUpdate(r.Client, t)
		group.Go(func() error {
			result := u.try(probe.Quietly(ctx))
			mu.Lock()
			defer mu.Unlock()
			results[t.Ref] = result
			return nil
		})
	}
	_ = group.Wait()
	return results
}

// update finds out by dry-runs how the server will take one write.
type update struct {
	client   *cluster.Client
	manager  string
	Resource object.Resource
	// Live is nil for a create. Previous is the object in the last revision, or nil.
	Send, Live, Previous *object.Object
	// InSeveralRequests means that a patch precedes the apply, so that only their end result can be tried.
	InSeveralRequests bool
	// Dropped are the fields of Live that the release has set and no longer ships.
	Dropped []object.FieldPath
	// Defaulted are the fields of Live that nobody has set, if the release changes what they may follow from.
	Defaulted []object.FieldPath
}

func newUpdate(client *cluster.Client, t *order.Target) update {
	u := update{client: client, manager: t.Write.Manager, Resource: t.Resource, Send: t.Write.Send, Live: t.Live, Previous: t.Previous}
	if t.Live != nil {
		u.InSeveralRequests, u.Dropped, u.Defaulted = t.TakesOver(), t.Write.DroppedFields(), t.Write.DefaultedFields()
	}
	return u
}

func (u update) try(ctx context.Context) facts.DryRunResult {
	if u.Live == nil {
		_, err := u.create(ctx, u.Send)
		return u.afterRefused(ctx, err)
	}
	switch result, err := u.send(ctx); {
	case err == nil:
		return u.afterAccepted(ctx, facts.DryRunResult{Accepted: true}, result)
	case cluster.IsInvalid(err) && !cluster.IsPolicyDenial(err):
		return u.afterInvalid(ctx, err)
	default:
		return refusalOf(err)
	}
}

// afterRefused looks behind a port that is taken, since the server checks that first. Nothing may be
// deleted for an object that has a fault of its own.
func (u update) afterRefused(ctx context.Context, refusal error) facts.DryRunResult {
	if cluster.IsAllocated(refusal) {
		if _, err := u.createCopy(ctx, u.Send); cluster.IsInvalid(err) && !cluster.IsAllocated(err) {
			return refusalOf(err)
		}
	}
	return refusalOf(refusal)
}

func refusalOf(err error) facts.DryRunResult {
	return facts.DryRunResult{Refusal: cluster.RefusalOf(err)}
}

// afterInvalid looks for the least patch that makes the update valid, and else tries the object as a new one.
func (u update) afterInvalid(ctx context.Context, refusal error) facts.DryRunResult {
	if outcome, result := u.leastPatch(ctx, func(*object.Object) bool { return true }); result != nil {
		return u.afterAccepted(ctx, outcome, result)
	}
	if cluster.IsAllocated(refusal) {
		return u.afterRefused(ctx, refusal)
	}
	// Any other rule that compares with the old value is a guard, and a re-create must not get round it.
	outcome := refusalOf(refusal)
	if !cluster.IsImmutable(refusal) || !u.acceptsAsNew(ctx) {
		return outcome
	}
	return facts.DryRunResult{NeedsNew: outcome.Refusal.Immutable + " cannot be changed in place"}
}

// acceptsAsNew reports whether the server would create the object once the live one is gone.
func (u update) acceptsAsNew(ctx context.Context) bool {
	// The server validates a create before it looks for the name, but after it has looked for a port.
	_, err := u.create(ctx, u.Send)
	if cluster.IsAllocated(err) {
		_, err = u.createCopy(ctx, u.Send)
	}
	return err == nil || apierrors.IsAlreadyExists(err) || cluster.IsAllocated(err) || cluster.NamesConflictWith(err, u.Live.GetName())
}
