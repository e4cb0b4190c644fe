package rollout

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// ask dry-runs the writes of an analysis, and returns what the planner must know of them.
// A dry-run that gets no answer adds nothing: the write itself will tell.
// Refused holds what real writes have shown, which counts where a dry-run shows nothing.
func (i *Installer) ask(ctx context.Context, a *plan.Analysis, refused map[object.Ref]string) map[object.Ref]plan.Reply {
	var mu sync.Mutex
	replies := map[object.Ref]plan.Reply{}
	for ref, refusal := range refused {
		replies[ref] = plan.Reply{Refusal: refusal}
	}
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for _, question := range a.Questions() {
		group.Go(func() error {
			q := inquiry{Question: question, client: i.Client, apis: a.Snapshot.APIs, manager: a.Manager}
			if reply := q.reply(probe.Quietly(ctx)); !reflect.ValueOf(reply).IsZero() {
				mu.Lock()
				defer mu.Unlock()
				replies[object.RefOf(question.Send)] = reply
			}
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
	apis    plan.APIs
	manager string
}

func (q inquiry) reply(ctx context.Context) (reply plan.Reply) {
	if q.Live == nil {
		_, err := q.create(ctx, q.Send)
		return q.replyToRefused(ctx, err)
	}
	switch result, err := q.update(ctx); {
	case err == nil:
		reply = q.replyToAccepted(ctx, plan.Reply{}, result)
	case cluster.IsInvalid(err) && !cluster.IsPolicyDenial(err):
		reply = q.replyToInvalid(ctx, err)
	default:
		reply = refusalOf(err)
	}
	if reply.NeedsNew != "" {
		reply.Owns = q.ownedData(ctx)
	}
	return reply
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

// ownedData names an object of a kind that holds data, and that the live object owns. Others may own such too,
// but only by way of a StatefulSet or a custom resource, and the snapshot knows the latter.
func (q inquiry) ownedData(ctx context.Context) string {
	for _, kind := range []schema.GroupKind{object.VolumeClaim, object.Secret, object.ConfigMap, object.StatefulSet} {
		resource, _ := q.apis.Preferred(kind)
		objects, err := q.client.ListMetadata(ctx, resource, q.Live.GetNamespace(), "")
		if err != nil && !object.RefOf(q.Live).IsBuiltIn() {
			return "whatever it owns, which is not known: " + err.Error()
		}
		for _, o := range objects {
			if slices.ContainsFunc(o.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
				return owner.UID == q.Live.GetUID()
			}) {
				return object.RefOf(o).String()
			}
		}
	}
	return ""
}

func refusalOf(err error) plan.Reply {
	if err == nil || webhook.Unanswered(err) != "" || cluster.LacksRight(err) {
		return plan.Reply{}
	}
	return plan.Reply{Refusal: err.Error()}
}

// replyToInvalid looks for the least patch that makes the update valid, and else tries the object as a new one.
func (q inquiry) replyToInvalid(ctx context.Context, refusal error) plan.Reply {
	if reply, result := q.leastPatch(ctx, func(*object.Object) bool { return true }); result != nil {
		return q.replyToAccepted(ctx, reply, result)
	}
	if cluster.IsAllocated(refusal) {
		return q.replyToRefused(ctx, refusal)
	}
	// A rule of a CRD that compares with the old value is a guard, and a re-create must not get round it.
	guarded := !object.RefOf(q.Send).IsBuiltIn() && !strings.Contains(strings.ToLower(refusal.Error()), "immutable")
	if guarded || !q.acceptsAsNew(ctx) {
		return refusalOf(refusal)
	}
	return plan.Reply{NeedsNew: cluster.RefusedField(refusal) + " cannot be changed in place"}
}

// acceptsAsNew reports whether the server would create the object once the live one is gone.
func (q inquiry) acceptsAsNew(ctx context.Context) bool {
	// The server validates a create before it looks for the name, but after it has looked for a port.
	_, err := q.create(ctx, q.Send)
	if cluster.IsAllocated(err) {
		_, err = q.createCopy(ctx, q.Send)
	}
	return err == nil || apierrors.IsAlreadyExists(err) || cluster.IsAllocated(err) || plan.NamesHolder(err.Error(), q.Live.GetName())
}
