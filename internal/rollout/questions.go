package rollout

import (
	"context"
	"encoding/json"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// ask dry-runs the writes of an analysis, and returns what the planner must know of them.
// A dry-run that gets no answer adds nothing: the write itself will tell.
func (i *Installer) ask(ctx context.Context, a *plan.Analysis) map[object.Ref]plan.Reply {
	var mu sync.Mutex
	replies := map[object.Ref]plan.Reply{}
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for _, question := range a.Questions() {
		group.Go(func() error {
			q := inquiry{Question: question, client: i.Client, manager: a.Manager}
			q.objects = i.Client.In(question.Resource, question.Send.GetNamespace())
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
	objects dynamic.ResourceInterface
	manager string
}

func (q inquiry) reply(ctx context.Context) plan.Reply {
	if q.Live == nil {
		_, err := q.create(ctx, q.Send)
		return refusalOf(err)
	}
	result, err := q.update(ctx)
	switch {
	case err == nil:
		return q.replyToAccepted(ctx, result)
	case cluster.IsInvalid(err) && !cluster.IsPolicyDenial(err):
		return q.replyToInvalid(ctx, err)
	}
	return refusalOf(err)
}

func refusalOf(err error) plan.Reply {
	if err == nil || webhook.Unanswered(err) != "" {
		return plan.Reply{}
	}
	return plan.Reply{Refusal: err.Error()}
}

// replyToInvalid looks for the least patch that makes the update valid, and else tries the object as a new one.
func (q inquiry) replyToInvalid(ctx context.Context, refusal error) plan.Reply {
	if reply, found := q.leastPatch(ctx, func(*object.Object) bool { return true }); found {
		return reply
	}
	// A rule of a CRD that compares with the old value is a guard, and a re-create must not get round it.
	guarded := !object.RefOf(q.Send).IsBuiltIn() && !strings.Contains(strings.ToLower(refusal.Error()), "immutable")
	// A new object may be refused only for what the old one holds.
	if _, err := q.createCopy(ctx); guarded || cluster.IsAllocated(refusal) || (err != nil && !cluster.IsAllocated(err)) {
		return refusalOf(refusal)
	}
	return plan.Reply{NeedsNew: cluster.RefusedField(refusal) + " cannot be changed in place"}
}

// replyToAccepted looks for dropped fields that the server keeps alive, and for shipped ones that it does not take.
func (q inquiry) replyToAccepted(ctx context.Context, result *object.Object) plan.Reply {
	reply := plan.Reply{NotApplied: object.NotApplied(q.Send, result)}
	keptIn := func(o *object.Object, paths []object.FieldPath) []object.FieldPath {
		return slices.DeleteFunc(slices.Clone(paths), func(path object.FieldPath) bool {
			return !reflect.DeepEqual(path.In(o), path.In(q.Live))
		})
	}
	kept := keptIn(result, q.Dropped)
	if len(kept) == 0 {
		return reply
	}
	// A new object shows which of the values are only defaults.
	fresh, err := q.createCopy(ctx)
	if err != nil {
		return reply
	}
	kept = slices.DeleteFunc(kept, func(path object.FieldPath) bool {
		return couldBeChosen(path.In(q.Live), path.In(fresh))
	})
	if len(kept) == 0 {
		return reply
	}
	if cured, found := q.leastPatch(ctx, func(o *object.Object) bool { return len(keptIn(o, kept)) == 0 }); found {
		cured.NotApplied = reply.NotApplied
		return cured
	}
	reply.NotApplied = append(reply.NotApplied, namesOf(kept)...)
	reply.NeedsNew = kept[0].String() + " cannot be removed in place"
	return reply
}

// couldBeChosen reports whether a value is the server's default, or like one that it allocates: an address or a port.
func couldBeChosen(value, chosen any) bool {
	switch typed := value.(type) {
	case int64:
		_, isNumber := chosen.(int64)
		return isNumber
	case string:
		other, _ := chosen.(string)
		return typed == other || (net.ParseIP(typed) != nil && net.ParseIP(other) != nil)
	case []any:
		others, _ := chosen.([]any)
		return slices.EqualFunc(typed, others, couldBeChosen)
	}
	return reflect.DeepEqual(value, chosen)
}

// leastPatch finds a patch to the shipped content that the server accepts with a good result.
// It removes as few as it can of the fields that the server or others have added.
func (q inquiry) leastPatch(ctx context.Context, isGood func(*object.Object) bool) (plan.Reply, bool) {
	merged := object.Without(object.Overlay(q.Live, q.Send), q.Dropped)
	works := func(removed []object.FieldPath) bool {
		result, err := q.patch(ctx, q.patchTo(object.Without(merged, removed)))
		return err == nil && isGood(result)
	}
	removed, found := leastToRemove(object.Extras(merged, q.Send), works)
	if !found {
		return plan.Reply{}, false
	}
	return plan.Reply{Patch: q.patchTo(object.Without(merged, removed)), Cleared: namesOf(removed)}, true
}

// maxSingleRemovals bounds the dry-runs for an object that needs some of the fields that were added to it.
const maxSingleRemovals = 40

func leastToRemove[T any](all []T, works func([]T) bool) (least []T, found bool) {
	switch {
	case works(nil):
		return nil, true
	case len(all) > 0 && works(all):
		return bisect(nil, all, works), true
	}
	for i := range min(len(all), maxSingleRemovals) {
		if works(all[i : i+1]) {
			return all[i : i+1], true
		}
	}
	return nil, false
}

// bisect returns those of the candidates that are needed beside the given ones. All of them together are enough.
func bisect[T any](given, candidates []T, works func([]T) bool) []T {
	if len(candidates) == 1 {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	for _, half := range [][]T{first, second} {
		if works(slices.Concat(given, half)) {
			return bisect(given, half, works)
		}
	}
	first = bisect(slices.Concat(given, second), first, works)
	return slices.Concat(first, bisect(slices.Concat(given, first), second, works))
}

func namesOf(paths []object.FieldPath) (names []string) {
	for _, path := range paths {
		names = append(names, path.String())
	}
	return names
}

// patchTo returns the merge patch from the live object to another. Decoded JSON always encodes.
func (q inquiry) patchTo(o *object.Object) (patch map[string]any) {
	from, _ := json.Marshal(q.Live.Object)
	to, _ := json.Marshal(o.Object)
	encoded, _ := jsonpatch.CreateMergePatch(from, to)
	_ = kjson.Unmarshal(encoded, &patch)
	return patch
}

// update tries the write as it is planned. Where that takes several requests, it tries their end result.
func (q inquiry) update(ctx context.Context) (*object.Object, error) {
	if q.InSeveralRequests {
		return q.patch(ctx, q.patchTo(object.Without(object.Overlay(q.Live, q.Send), q.Dropped)))
	}
	return q.send(ctx, func() (*object.Object, error) {
		options := metav1.ApplyOptions{FieldManager: q.manager, Force: true, DryRun: cluster.DryRun}
		return q.objects.Apply(ctx, q.Send.GetName(), q.Send, options)
	})
}

func (q inquiry) patch(ctx context.Context, patch map[string]any) (*object.Object, error) {
	encoded, _ := json.Marshal(patch)
	return q.send(ctx, func() (*object.Object, error) {
		options := metav1.PatchOptions{
			FieldManager: q.manager, DryRun: cluster.DryRun, FieldValidation: metav1.FieldValidationStrict,
		}
		return q.objects.Patch(ctx, q.Send.GetName(), types.MergePatchType, encoded, options)
	})
}

// createCopy tries the object as a new one. It needs another name, or the server would return nothing.
func (q inquiry) createCopy(ctx context.Context) (*object.Object, error) {
	o := q.Send.DeepCopy()
	o.SetName(object.ProbeManager)
	return q.create(ctx, o)
}

func (q inquiry) create(ctx context.Context, o *object.Object) (*object.Object, error) {
	return q.send(ctx, func() (*object.Object, error) {
		options := metav1.CreateOptions{
			FieldManager: q.manager, DryRun: cluster.DryRun, FieldValidation: metav1.FieldValidationStrict,
		}
		return q.objects.Create(ctx, o, options)
	})
}

func (q inquiry) send(ctx context.Context, request func() (*object.Object, error)) (*object.Object, error) {
	return cluster.Fetch(ctx, q.client, func() (*object.Object, error) {
		result, err := request()
		if webhook.Unanswered(err) != "" {
			return nil, cluster.NoRetry(err)
		}
		return result, err
	})
}
