package preflight

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
)

// ask dry-runs writes, and returns what the planner must know of them.
// A dry-run that gets no answer adds nothing: the write itself will tell.
func (r Reader) ask(ctx context.Context, a *plan.Analysis, questions []plan.Question) map[object.Ref]plan.Reply {
	var mu sync.Mutex
	replies := map[object.Ref]plan.Reply{}
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for _, question := range questions {
		group.Go(func() error {
			reply := inquiry{Question: question, client: r.Client, manager: a.Manager}.reply(probe.Quietly(ctx))
			mu.Lock()
			defer mu.Unlock()
			replies[object.RefOf(question.Send)] = reply
			return nil
		})
	}
	_ = group.Wait()
	return replies
}

// inquiry finds out by dry-runs how the server will take one write.
type inquiry struct {
	plan.Question
	client  *cluster.Client
	manager string
}

func (q inquiry) reply(ctx context.Context) plan.Reply {
	if q.Live == nil {
		_, err := q.create(ctx, q.Send)
		return q.replyToRefused(ctx, err)
	}
	switch result, err := q.update(ctx); {
	case err == nil:
		return q.replyToAccepted(ctx, plan.Reply{Accepted: true}, result)
	case cluster.IsInvalid(err) && !cluster.IsPolicyDenial(err):
		return q.replyToInvalid(ctx, err)
	default:
		return refusalOf(err)
	}
}

// replyToRefused looks behind a port that is taken, since the server checks that first. Nothing may be
// deleted for an object that has a fault of its own.
func (q inquiry) replyToRefused(ctx context.Context, refusal error) plan.Reply {
	if cluster.IsAllocated(refusal) {
		if _, err := q.createCopy(ctx, q.Send); cluster.IsInvalid(err) && !cluster.IsAllocated(err) {
			return refusalOf(err)
		}
	}
	return refusalOf(refusal)
}

func refusalOf(err error) plan.Reply { return plan.Reply{Refusal: cluster.RefusalOf(err)} }

// replyToInvalid looks for the least patch that makes the update valid, and else tries the object as a new one.
func (q inquiry) replyToInvalid(ctx context.Context, refusal error) plan.Reply {
	if reply, result := q.leastPatch(ctx, func(*object.Object) bool { return true }); result != nil {
		return q.replyToAccepted(ctx, reply, result)
	}
	if cluster.IsAllocated(refusal) {
		return q.replyToRefused(ctx, refusal)
	}
	// Any other rule that compares with the old value is a guard, and a re-create must not get round it.
	reply := refusalOf(refusal)
	if !cluster.IsImmutable(refusal) || !q.acceptsAsNew(ctx) {
		return reply
	}
	return plan.Reply{NeedsNew: reply.Refusal.Immutable + " cannot be changed in place"}
}

// acceptsAsNew reports whether the server would create the object once the live one is gone.
func (q inquiry) acceptsAsNew(ctx context.Context) bool {
	// The server validates a create before it looks for the name, but after it has looked for a port.
	_, err := q.create(ctx, q.Send)
	if cluster.IsAllocated(err) {
		_, err = q.createCopy(ctx, q.Send)
	}
	return err == nil || apierrors.IsAlreadyExists(err) || cluster.IsAllocated(err) || cluster.NamesRival(err, q.Live.GetName())
}
