package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
)

func applyRecord(o *order.Order) *plan.Record {
	change := &plan.Record{
		Revision: &plan.Revision{Digest: o.Digest, Rules: facts.RulesDigest(o.Release), Objects: len(o.Desired) - len(o.ShippedHooks), TornDown: o.Teardown.State},
		Forget:   o.Prune.Forgotten, Carried: carriedEdits(o),
		Answered: answered(o), Holders: o.Others.Holders(), Hooks: o.HookRun, Inventory: append(hookEntries(o), helmEntries(o)...),
	}
	for _, t := range o.Targets {
		switch {
		case !isRecordable(t):
		case t.Sharing == decide.Shared, t.RanElsewhere, t.OnlyIgnoredChanged && t.Action == "":
			change.Inventory = append(change.Inventory, record.Entry{Ref: t.Ref, Digest: t.Digest, Stored: t.Entry.Stored})
		case !t.Listed, t.Writes() && (!t.Ref.Is(object.Job) || t.AwaitJob):
			change.Inventory = append(change.Inventory, pendingEntry(t))
		}
	}
	return change
}

func repairRecord(o *order.Order) *plan.Record {
	change := &plan.Record{Carried: carriedEdits(o), Temporary: o.History.IsEmpty()}
	for _, server := range o.Rollouts.Servers {
		change.Repairs = append(change.Repairs, server.Service)
	}
	for _, t := range o.Targets {
		// A second repair writes nothing that exists, so it could never confirm an object that is as recorded.
		asRecorded := t.Entry.Digest == t.Digest && !t.Ref.Is(object.Job)
		if !change.Temporary && isRecordable(t) && t.Writes() && !asRecorded {
			change.Inventory = append(change.Inventory, pendingEntry(t))
		}
	}
	return change
}

// isRecordable is false for a changed Job too: the old content's success stands until the new Job has started.
func isRecordable(t *order.Target) bool {
	changedJob := t.Ref.Is(object.Job) && t.Entry.Digest != "" && t.Entry.Digest != t.Digest
	return !t.Implied && t.Served() && !changedJob
}

func pendingEntry(t *order.Target) record.Entry {
	entry := record.Entry{Ref: t.Ref, Digest: t.Entry.Digest, Pending: true, Stored: t.Entry.Stored}
	entry.Stored.Added = t.Write.Added // After the write, nothing else tells these from the release's own.
	return entry
}

func carriedEdits(o *order.Order) (edits []record.Edit) {
	for _, t := range o.Targets {
		if t.Write.Carries {
			edits = append(edits, t.Write.Edits...)
		}
	}
	return edits
}

// hookEntries list the objects of hooks, so that an uninstall finds what their policies leave.
func hookEntries(o *order.Order) (entries []record.Entry) {
	for _, h := range o.DueHooks() {
		if h.Served() && o.Target(h.Ref) == nil {
			entries = append(entries, record.Entry{Ref: h.Ref})
		}
	}
	return entries
}

// helmEntries keep what only Helm's revision had in the inventory, until it is pruned.
func helmEntries(o *order.Order) (entries []record.Entry) {
	for _, dropped := range o.Dropped {
		if entry := o.History.Inventory[dropped.Ref]; entry.FromHelm {
			entries = append(entries, entry)
		}
	}
	for _, spared := range o.Spared() {
		if entry := o.History.Inventory[spared.Object]; entry.FromHelm {
			entries = append(entries, entry)
		}
	}
	return entries
}

// answered keeps what a run that did not succeed has found, since that may itself have taken a webhook down.
func answered(o *order.Order) []record.Webhook {
	if o.History.Unsettled {
		return object.Unique(slices.Concat(o.History.Answered, o.Answering()))
	}
	return o.Answering()
}
