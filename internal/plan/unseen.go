package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// A user who may only read some things still gets a plan. What is unseen is taken to be as the release ships it,
// so that nothing else is planned on its account, and it gets no step of its own.

// AssumeUnseen puts the shipped form of each unseen object into the snapshot.
func AssumeUnseen(input *Input) {
	snapshot := &input.Snapshot
	for _, d := range input.Desired {
		if !snapshot.Unseen[d.Ref] || d.Hook {
			continue
		}
		if snapshot.Live[d.Ref] = d.Object; d.Ref.IsWebhookConfiguration() {
			snapshot.Webhooks = append(snapshot.Webhooks, webhook.Webhooks(d.Object)...)
		}
	}
}

// dropUnseenSteps keeps hooks, which are written whatever the cluster has.
func dropUnseenSteps(p *Plan, a *Analysis) {
	if len(a.Snapshot.Unseen) > 0 {
		p.keep(func(_ StageName, step Step) bool { return step.Hook != nil || !a.Snapshot.Unseen[step.Object] })
	}
}

// unknownDigest is that of content which differs from the release's in a way that only the record could tell.
const unknownDigest = "unknown"

// GuessHistory stands in for a record that the user may not read. An object counts as applied if it has the
// release's label and all its values. Jobs that are gone, and hooks, count as run.
func GuessHistory(input Input) History {
	input.History = History{Guessed: true}
	a := analyse(input, object.Manager(input.Release.Name))
	isOurs := func(t *Target) bool {
		return t.Live != nil && !input.Snapshot.Unseen[t.Ref] && object.ReleaseOf(t.Live) == input.Release.Name
	}
	history := History{Guessed: true, Inventory: map[object.Ref]Entry{}}
	if !slices.ContainsFunc(a.Targets, isOurs) {
		return history
	}
	history.Installed, history.InstalledRules = a.Digest, RulesDigest(input.Release)
	history.Hooks = &HookRun{Trigger: a.hookTrigger(), Finished: true}
	for _, t := range a.Targets {
		t.compose()
		switch {
		case isOurs(t) && len(t.Changes()) > 0 && !t.Ref.Is(object.Job), isOurs(t) && t.Ref.Is(object.Job) && t.changes("spec.template"):
			history.Inventory[t.Ref], history.Installed = Entry{Ref: t.Ref, Digest: unknownDigest}, unknownDigest
		case isOurs(t), t.Ref.Is(object.Job) && t.Live == nil, input.Snapshot.Unseen[t.Ref]:
			history.Inventory[t.Ref] = Entry{Ref: t.Ref, Digest: t.Digest}
		}
	}
	history.Attempted = history.Installed
	return history
}
