package state

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
)

// Recorder keeps a release's record and journal up to date during a pass. It is safe for concurrent use.
// Methods without a context change only memory, which the next save stores.
type Recorder struct {
	store *Store

	// mu is also held while the state is stored.
	mu             sync.Mutex
	record         *Record
	journal        record.Journal
	journalChanged bool
	// begun is the change with which the pass has last marked the record as running, or nil.
	begun *plan.Record
	// revision is the number of the revision being applied, or 0.
	revision int
}

// NewRecorder returns a recorder that has no record until Load.
func NewRecorder(store *Store) *Recorder { return &Recorder{store: store} }

// Load replaces what the recorder holds by a fresh read.
func (r *Recorder) Load(rec *Record, journal record.Journal) {
	r.change(func() { r.record, r.journal, r.journalChanged = rec, journal, false })
}

// Begun reports whether the pass has started to store its progress.
func (r *Recorder) Begun() bool { return r.begun != nil }

// Revision returns the number of the revision that the pass applies, or 0.
func (r *Recorder) Revision() int { return r.revision }

// Begin stores what a later run needs if this one is killed.
// RollbackOf is the number of the revision that the content comes from, or 0.
func (r *Recorder) Begin(ctx context.Context, change *plan.Record, content record.Release, rollbackOf int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if change.Revision != nil {
		if err := r.beginRevision(ctx, change.Revision, content, rollbackOf); err != nil {
			return err
		}
	}
	for _, entry := range change.Inventory {
		r.record.Inventory[entry.Ref] = entry
	}
	for _, ref := range change.Forget {
		delete(r.record.Inventory, ref)
	}
	if change.Revision != nil || change.Uninstalls {
		r.record.Hooks, r.record.UninstallBegun, r.record.Answered = change.Hooks, change.Uninstalls, change.Answered
		r.record.Holders = change.Holders
	}
	status := record.Running
	if change.Uninstalls {
		status, r.journal, r.journalChanged = record.Uninstalling, record.Journal{}, true
	}
	if !slices.Equal(change.Carried, r.journal.Carried) {
		r.journal.Carried, r.journalChanged = change.Carried, true
	}
	if err := r.putJournal(ctx); err != nil {
		return err
	}
	r.record.Outcome, r.record.Repairs, r.begun = NewOutcome(status, ""), change.Repairs, change
	return r.store.Save(ctx, r.record)
}

func (r *Recorder) beginRevision(ctx context.Context, planned *plan.Revision, content record.Release, rollbackOf int) error {
	latest := r.record.Latest()
	isNew := latest == nil || latest.Digest != planned.Digest || latest.Rules != planned.Rules
	if isNew || r.record.Damage.Content {
		blob, err := Put(ctx, r.store, r.record.Name, content)
		if err != nil {
			return err
		}
		if isNew {
			r.record.Add(record.Revision{
				Digest: planned.Digest, Rules: planned.Rules, Sources: content.Sources, Objects: planned.Objects,
				RollbackOf: rollbackOf, Outcome: NewOutcome(record.Running, ""),
			})
		}
		r.record.Latest().Content = blob
	}
	r.record.Latest().Input = cmp.Or(content.InputDigest, r.record.Latest().Input)
	if rollbackOf == 0 || r.record.Namespace == "" {
		r.record.Binding = record.Binding{Namespace: content.Namespace, ReleaseName: content.ReleaseName}
	}
	r.revision, r.record.DependsOn, r.record.TornDown = r.record.Latest().Number, content.DependsOn, planned.TornDown
	return nil
}

// Confirm updates the entry of an object that the inventory lists.
func (r *Recorder) Confirm(entry record.Entry) {
	r.change(func() {
		if before, listed := r.record.Inventory[entry.Ref]; listed {
			entry.Stored = before.Stored
			r.record.Inventory[entry.Ref] = entry
		}
	})
}

// NoteStored changes what the inventory says of an object's last write.
func (r *Recorder) NoteStored(ref object.Ref, edit func(*record.Stored)) {
	r.change(func() {
		if entry, listed := r.record.Inventory[ref]; listed {
			edit(&entry.Stored)
			r.record.Inventory[ref] = entry
		}
	})
}

// MarkPending makes the next run apply an object again.
func (r *Recorder) MarkPending(ref object.Ref) {
	r.change(func() {
		if entry, listed := r.record.Inventory[ref]; listed {
			entry.Pending = true
			r.record.Inventory[ref] = entry
		}
	})
}

// Forget takes an object out of the inventory.
func (r *Recorder) Forget(ref object.Ref) { r.change(func() { delete(r.record.Inventory, ref) }) }

// EndTeardown stores that the old revision is gone, so that no later run deletes the new one.
func (r *Recorder) EndTeardown(ctx context.Context) error {
	r.change(func() { r.record.TornDown = r.begun.Revision.Digest })
	return r.Save(ctx)
}

// Promote makes the revision the current one.
func (r *Recorder) Promote() {
	r.change(func() {
		if revision := r.record.Revision(r.revision); revision != nil {
			if r.record.Current != r.revision {
				revision.Outcome = NewOutcome(record.Succeeded, "")
			}
			r.record.Current, r.record.TornDown = r.revision, ""
			r.changeHooks(func(run *record.HookRun) { run.Finished = true })
		}
	})
}

// Proofs returns what twins have shown so far.
func (r *Recorder) Proofs() (proofs record.Proofs) {
	r.change(func() { proofs = r.record.Proofs })
	return proofs
}

// AddProof edits a copy, since others may be reading the original.
func (r *Recorder) AddProof(twin object.Ref, proof record.Proof) {
	r.change(func() {
		proofs := record.Proofs{}
		maps.Copy(proofs, r.record.Proofs)
		proofs[twin.Name], r.record.Proofs = proof, proofs
	})
}

// SetRegistered notes the webhooks that the release's pods have registered, in place of the earlier ones.
func (r *Recorder) SetRegistered(hooks []record.Webhook) {
	r.change(func() { r.record.Registered = hooks })
}

// EndHook notes how a hook has ended, in place of an earlier attempt.
func (r *Recorder) EndHook(outcome record.HookOutcome) {
	r.change(func() {
		r.changeHooks(func(run *record.HookRun) {
			run.Outcomes = append(slices.DeleteFunc(slices.Clone(run.Outcomes), func(earlier record.HookOutcome) bool {
				return earlier.Phase == outcome.Phase && earlier.Object == outcome.Object
			}), outcome)
		})
	})
}

// changeHooks edits a copy, since the plan holds the original.
func (r *Recorder) changeHooks(edit func(*record.HookRun)) {
	if r.record.Hooks != nil {
		r.record.Hooks = new(*r.record.Hooks)
		edit(r.record.Hooks)
	}
}

// Save stores the record, and the journal if that has changed.
func (r *Recorder) Save(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.save(ctx)
}

func (r *Recorder) save(ctx context.Context) error {
	if err := r.putJournal(ctx); err != nil {
		return err
	}
	return r.store.Save(ctx, r.record)
}

func (r *Recorder) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
}
