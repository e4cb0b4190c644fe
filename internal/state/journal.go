package state

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Unchecked returns the journal's entry for an object.
func (r *Recorder) Unchecked(ref object.Ref) (record.Unchecked, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := r.indexOfUnchecked(ref); at >= 0 {
		return r.journal.Unchecked[at], true
	}
	return record.Unchecked{}, false
}

func (r *Recorder) indexOfUnchecked(ref object.Ref) int {
	return slices.IndexFunc(r.journal.Unchecked, func(entry record.Unchecked) bool { return entry.Ref == ref })
}

// AddUnchecked stores previous values before they are replaced.
// An entry that is there already stays, since it has the older value.
func (r *Recorder) AddUnchecked(ctx context.Context, entries []record.Unchecked) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.journal.Unchecked
	for _, entry := range entries {
		if r.indexOfUnchecked(entry.Ref) < 0 {
			r.journal.Unchecked = append(r.journal.Unchecked, entry)
		}
	}
	if len(r.journal.Unchecked) == len(before) {
		return nil
	}
	r.journalChanged = true
	err := r.save(ctx)
	if err != nil {
		r.journal.Unchecked, r.journalChanged = before, true
	}
	return err
}

// RemoveUnchecked notes that a write was accepted, or put back.
func (r *Recorder) RemoveUnchecked(ref object.Ref) {
	r.change(func() {
		if at := r.indexOfUnchecked(ref); at >= 0 {
			r.journal.Unchecked, r.journalChanged = slices.Delete(r.journal.Unchecked, at, at+1), true
		}
	})
}

// Unproven returns a webhook configuration as it was before a change that has not been seen to work, or nil.
func (r *Recorder) Unproven(ref object.Ref) *object.Object {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, previous := range r.journal.Unproven {
		if object.RefOf(previous) == ref {
			return previous
		}
	}
	return nil
}

// AddUnproven stores a webhook configuration before its change. An entry that is there already stays.
func (r *Recorder) AddUnproven(ctx context.Context, live *object.Object) error {
	if r.Unproven(object.RefOf(live)) != nil {
		return nil
	}
	r.change(func() { r.journal.Unproven, r.journalChanged = append(r.journal.Unproven, live), true })
	return r.Save(ctx)
}

// ClearUnproven notes that the changed webhooks have answered, or were put back.
func (r *Recorder) ClearUnproven() {
	r.change(func() {
		r.journal.Unproven, r.journalChanged = nil, r.journalChanged || len(r.journal.Unproven) > 0
	})
}

// RemoveCarried notes that an object holds its hand edits again.
func (r *Recorder) RemoveCarried(ref object.Ref) {
	r.change(func() {
		carried := slices.Clone(r.journal.Carried)
		r.journal.Carried = slices.DeleteFunc(carried, func(edit record.Edit) bool { return edit.Object == ref })
		r.journalChanged = r.journalChanged || len(r.journal.Carried) < len(carried)
	})
}

// Settle stores that entries have left the journal, so that no run after a kill acts on them again.
// It writes nothing if an earlier save has covered them.
func (r *Recorder) Settle(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.journalChanged {
		return nil
	}
	err := r.save(ctx)
	r.journalChanged = err != nil
	return err
}

// putJournal points the record at the journal. The caller holds the mutex, and saves the record.
func (r *Recorder) putJournal(ctx context.Context) error {
	switch {
	case !r.journalChanged:
	case len(r.journal.Unchecked)+len(r.journal.Carried)+len(r.journal.Unproven) == 0:
		r.record.Journal = nil
	default:
		blob, err := Put(ctx, r.store, r.record.Name, r.journal)
		if err != nil {
			return err
		}
		r.record.Journal = &blob
	}
	r.journalChanged = false
	return nil
}
