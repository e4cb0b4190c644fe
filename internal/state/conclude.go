package state

import (
	"context"
	"time"

	"github.com/staged-installer/installer/internal/record"
)

// Ending is how a pass ended.
type Ending struct {
	// Failure is "" for a success. It must hold no Secret's value.
	Failure string
	// Interrupted means that the pass was told to stop, which says nothing against its revision.
	Interrupted bool
}

// sweepTimeout leaves time to record the outcome, if deleting old revisions hangs.
const sweepTimeout = 3 * time.Second

// Conclude records how a pass ended. Notice is told of what is left for a later run.
func (r *Recorder) Conclude(ctx context.Context, ending Ending, notice func(format string, args ...any)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec, succeeded := r.record, ending.Failure == ""
	if r.begun.Uninstalls && succeeded {
		return r.store.Delete(ctx, rec)
	}
	if err := r.putJournal(ctx); err != nil {
		notice("the next run will check some writes again: %v", err)
	}
	if r.begun.Temporary && rec.Journal == nil && len(rec.Revisions) == 0 {
		return r.store.Delete(ctx, rec)
	}
	sweep := func() {
		ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
		defer cancel()
		if err := r.store.Sweep(ctx, rec); err != nil {
			notice("old revisions are left for the next change to remove: %v", err)
		}
	}
	if succeeded {
		// Success is recorded last: after it, the same command would find nothing to do.
		sweep()
		rec.Answered = nil
		rec.Outcome, rec.Rebuilt = NewOutcome(record.Succeeded, ""), rec.Rebuilt && r.revision == 0
		return r.store.Save(ctx, rec)
	}
	failure := NewOutcome(record.Failed, ending.Failure)
	rec.Outcome, rec.LastFailure = failure, &failure
	if revision := rec.Revision(r.revision); revision != nil && r.revision != rec.Current && !ending.Interrupted {
		revision.Outcome = failure
	}
	if err := r.store.Save(ctx, rec); err != nil {
		return err
	}
	sweep()
	return nil
}
