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
	// Mutated means that a webhook may fill in what a schema finds lacking.
	Mutated bool
}

// Content returns what the server would get.
func (r Review) Content() *object.Object { return cmp.Or(r.Send, r.Object) }

// Reviews returns the writes of the run, those of its hooks and the postponed ones included.
func (a *Analysis) Reviews() (reviews []Review) {
	for _, t := range slices.Concat(a.Targets, a.HookTargets()) {
		if !t.writes() && t.Action != Postpone {
			continue
		}
		if t.Hook {
			t.Send = t.Object
		}
		review := Review{Target: t, Mutated: slices.ContainsFunc(slices.Concat(a.Webhooks, a.Snapshot.Webhooks), func(hook webhook.Webhook) bool {
			// A pod may yet write the rules of one that has none.
			return hook.Mutating() && (len(hook.Spec.Rules) == 0 || hook.Guards(a.Admission.Request(webhook.Create, t.Object)))
		})}
		if crd := a.crdOf(t.Resource); t.writes() && (crd == nil || crd.Action == "") && !t.follows {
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

// ChangesServerOf reports whether other pods will answer for one of the release's webhooks after the run.
func (a *Analysis) ChangesServerOf(name string) bool {
	return slices.ContainsFunc(a.Webhooks, func(hook webhook.Webhook) bool {
		server := a.serverOf(hook)
		return hook.Name == name && (a.Replaces || (server != nil && server.Changing) || !slices.ContainsFunc(a.Remaining, hook.Is))
	})
}
