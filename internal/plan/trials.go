package plan

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Review is one write of a plan, to be judged before anyone approves it.
type Review struct {
	*Target
	// Trial is the dry-run step. It is nil if the cluster cannot judge the write before the run.
	Trial *Step
	// Final means that a refusal for want of a quota or a port holds, since the run frees none.
	Final bool
	// Reply is what a Question has shown of the same write, which then needs no trial.
	Reply Reply
	// Mutated means that a webhook may fill in what a schema finds lacking.
	Mutated bool
}

// Content returns what the server would get.
func (r Review) Content() *object.Object { return cmp.Or(r.Send, r.Object) }

// Reviews returns the writes of the run, those of its hooks and the postponed ones included.
func (a *Analysis) Reviews() (reviews []Review) {
	for _, t := range slices.Concat(a.Targets, a.HookTargets()) {
		if (!t.writes() && t.Action != Postpone) || a.getsAnotherSchema(t) {
			continue
		}
		if t.Hook {
			t.Send = t.Object
		}
		review := Review{Target: t, Mutated: slices.ContainsFunc(slices.Concat(a.Webhooks, a.Snapshot.Webhooks), func(hook webhook.Webhook) bool {
			// A pod may yet write the rules of one that has none.
			return hook.Mutating() && (len(hook.Spec.Rules) == 0 || hook.Guards(a.Admission.Request(webhook.Create, t.Object)))
		})}
		if a.isWorthAsking(t) && t == a.Target(t.Ref) {
			review.Reply = a.Snapshot.Replies[t.Ref]
			review.Reply.Refusal = a.refusalOf(t.Ref)
		}
		if crd := a.crdOf(t.Resource); t.writes() && (crd == nil || crd.Action == "") && !t.follows && !t.migrates {
			step := t.step(DryRun, "")
			if step.Trial = trialOf(a, t); !step.Trial.Blocked {
				review.Trial = &step
			}
			review.Final = t.Live == nil && len(a.Dropped) == 0 && !a.changesJudges && !step.Trial.Moved &&
				!slices.ContainsFunc(a.Targets, func(other *Target) bool { return other.Live != nil && other.writes() })
		}
		reviews = append(reviews, review)
	}
	return reviews
}

// getsAnotherSchema reports whether a controller or a pre hook may change the target's kind before it is written.
// Then neither the server nor the present schema can judge it.
func (a *Analysis) getsAnotherSchema(t *Target) bool {
	writesCRDs := func(h *Hook) bool {
		return h.starts() && h.Stage == PreInstall && accountMayWrite(a, h.Object, "customresourcedefinitions")
	}
	return a.mayBeRedefined(t) || (!t.Ref.IsBuiltIn() && !t.OwnKind && slices.ContainsFunc(a.Hooks, writesCRDs))
}

// MayRelent reports whether one of the release's webhooks may take a write that it denies now: other pods will answer,
// or it may go by something that the run writes first.
func (a *Analysis) MayRelent(name string, denied *Target) bool {
	at := slices.IndexFunc(a.Webhooks, func(hook webhook.Webhook) bool { return hook.Name == name })
	if at < 0 {
		return false
	}
	informs := func(t *Target) bool {
		return t.writes() && t.Stage.Before(denied.Stage) && (t.Ref.HasKeys() || !t.Ref.IsBuiltIn() || t.Ref == a.Webhooks[at].Configuration)
	}
	return a.Replaces || slices.ContainsFunc(a.Targets, informs) || slices.ContainsFunc(a.Webhooks, func(hook webhook.Webhook) bool {
		server := a.serverOf(hook)
		return hook.Name == name && ((server != nil && server.Changing) || !slices.ContainsFunc(a.Remaining, hook.Is))
	})
}
