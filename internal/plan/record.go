package plan

import "github.com/staged-installer/installer/internal/object"

// Record is what a later run needs to know if this one is killed. It is stored before the first step.
type Record struct {
	// Revision is nil for a run that makes none.
	Revision *Revision `json:"revision,omitempty"`
	// Inventory holds the entries that are added or changed.
	Inventory []Entry      `json:"inventory,omitempty"`
	Forget    []object.Ref `json:"forget,omitempty"`
	// Carried holds the hand edits of objects that are about to be deleted.
	Carried []Edit `json:"carried,omitempty"`
	// Hooks is the run of hooks that goes with the revision or the uninstall, or nil.
	Hooks *HookRun `json:"hooks,omitempty"`
	// Uninstalls removes the record once the run has succeeded.
	Uninstalls bool `json:"uninstalls,omitempty"`
	// Temporary removes the record once no later run needs it, because the release is another tool's.
	Temporary bool `json:"temporary,omitempty"`
	// Repairs holds the Services of a repair's servers, by which a later search finds a repair that was killed.
	Repairs []object.Ref `json:"repairs,omitempty"`
}

// Revision describes the content that a run applies.
type Revision struct {
	Digest  string `json:"digest"`
	Rules   string `json:"rules,omitempty"`
	Objects int    `json:"objects"`
	// TornDown is the value of History.TornDown at the start of the run.
	TornDown string `json:"tornDown,omitempty"`
}

func applyRecord(a *Analysis) *Record {
	record := &Record{
		Revision: &Revision{Digest: a.Digest, Rules: RulesDigest(a.Release), Objects: len(a.Desired) - len(a.ShippedHooks)},
		Forget:   a.forgotten, Carried: carriedEdits(a),
		Hooks: a.hookRun, Inventory: append(hookEntries(a), helmEntries(a)...),
	}
	if a.Replaces {
		record.Revision.TornDown = TearingDown
	} else if a.Options.Strategy == Replacing {
		record.Revision.TornDown = a.Digest
	}
	for _, t := range a.Targets {
		switch {
		case !t.isRecordable():
		case t.Shared, t.ranElsewhere(), t.onlyIgnoredChanged && t.Action == "":
			record.Inventory = append(record.Inventory, Entry{Ref: t.Ref, Digest: t.Digest})
		case !t.listed, t.writes() && (!t.Ref.Is(object.Job) || t.AwaitJob):
			record.Inventory = append(record.Inventory, t.pendingEntry())
		}
	}
	return record
}

func repairRecord(a *Analysis) *Record {
	record := &Record{Carried: carriedEdits(a), Temporary: a.History.IsEmpty()}
	for _, server := range a.Servers {
		record.Repairs = append(record.Repairs, server.Service)
	}
	for _, t := range a.Targets {
		// A second repair writes nothing that exists, so it could never confirm an object that is as recorded.
		asRecorded := t.entry.Digest == t.Digest && !t.Ref.Is(object.Job)
		if !record.Temporary && t.isRecordable() && t.writes() && !asRecorded {
			record.Inventory = append(record.Inventory, t.pendingEntry())
		}
	}
	return record
}

// isRecordable is false for a changed Job too: the old content's success stands until the new Job has started.
func (t *Target) isRecordable() bool {
	changedJob := t.Ref.Is(object.Job) && t.entry.Digest != "" && t.entry.Digest != t.Digest
	return !t.Implied && t.Served() && !changedJob
}

func (t *Target) pendingEntry() Entry {
	return Entry{Ref: t.Ref, Digest: t.entry.Digest, Pending: true}
}

func carriedEdits(a *Analysis) (edits []Edit) {
	for _, t := range a.Targets {
		if t.carries {
			edits = append(edits, t.Edits...)
		}
	}
	return edits
}
