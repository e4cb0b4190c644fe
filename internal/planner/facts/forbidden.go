package facts

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// A user who may only read some things still gets a plan. A forbidden object is taken to be as the release ships it,
// so that nothing else is planned on its account, and it gets no step of its own.

// AssumeForbidden returns the snapshot with the shipped form of each object that the user may not read.
func AssumeForbidden(in Input) Snapshot {
	snapshot := in.Snapshot
	snapshot.Live, snapshot.Webhooks = maps.Clone(snapshot.Live), slices.Clone(snapshot.Webhooks)
	for _, d := range in.Desired {
		if !snapshot.Forbidden[d.Ref] || d.Hook {
			continue
		}
		snapshot.Live[d.Ref] = d.Object
		if d.Ref.IsWebhookConfiguration() {
			snapshot.Webhooks = append(snapshot.Webhooks, webhook.Webhooks(d.Object)...)
		}
	}
	return snapshot
}

// UnknownDigest is that of content which differs from the release's in a way that only the record could tell.
const UnknownDigest = "unknown"

// GuessHistory stands in for a record that the user may not read. An object counts as applied if it has the
// release's label and all its values. Jobs that are gone, and hooks, count as run.
func GuessHistory(input Input) History {
	input.History = History{Guessed: true}
	f := pair(input, object.Manager(input.Release.Name), input.Desired, asShipped)
	isOurs := func(t *Target) bool {
		return t.Live != nil && !input.Snapshot.Forbidden[t.Ref] && object.ReleaseOf(t.Live) == input.Release.Name
	}
	history := History{Guessed: true, Inventory: map[object.Ref]record.Entry{}}
	if !slices.ContainsFunc(f.Targets, isOurs) {
		return history
	}
	history.Installed, history.InstalledRules = f.Digest, RulesDigest(input.Release)
	history.Hooks = &record.HookRun{Trigger: f.HookTrigger(), Finished: true}
	for _, t := range f.Targets {
		write := fields.Compose(f.Fields(t))
		switch {
		case isOurs(t) && len(write.Changes()) > 0 && !t.Ref.Is(object.Job), isOurs(t) && t.Ref.Is(object.Job) && write.ChangesField("spec.template"):
			history.Inventory[t.Ref], history.Installed = record.Entry{Ref: t.Ref, Digest: UnknownDigest}, UnknownDigest
		case isOurs(t), t.Ref.Is(object.Job) && t.Live == nil, input.Snapshot.Forbidden[t.Ref]:
			history.Inventory[t.Ref] = record.Entry{Ref: t.Ref, Digest: t.Digest}
		}
	}
	history.Attempted = history.Installed
	return history
}
