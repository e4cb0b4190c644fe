package daemon

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

// noteTimeout bounds a write to a summary, which must not hold up the next pass.
const noteTimeout = 5 * time.Second

// reconcileAndTell also puts into the release's summary why it is not as wanted, for status and doctor.
func (w *worker) reconcileAndTell(ctx context.Context, wanted Wanted) outcome {
	result := w.reconcile(ctx, wanted)
	if ctx.Err() != nil || !w.leading.Load() {
		w.summaryIsClear = false
		return result
	}
	why := ""
	if result.notReady != nil && !errors.Is(result.notReady, rollout.ErrSuspended) {
		why = report.Printable(w.installer.Redactor.Redact(result.notReady.Error()))
	}
	if why != "" || !w.summaryIsClear {
		w.summaryIsClear = w.noteNotApplied(ctx, w.name, why) && why == ""
	}
	return result
}

// forgetUnwanted takes the note off the releases that have left the config.
func (d *Daemon) forgetUnwanted(ctx context.Context, records map[string]*state.Record) {
	summaries, _ := d.store.Summaries(ctx, slices.Collect(maps.Keys(records))) // The next reading of the config tries again.
	for name, summary := range summaries {
		if summary.NotApplied != "" && d.worker(name) == nil && d.leading.Load() {
			d.noteNotApplied(ctx, name, "")
		}
	}
}

func (d *Daemon) noteNotApplied(ctx context.Context, release, why string) (noted bool) {
	ctx, cancel := context.WithTimeout(ctx, noteTimeout)
	defer cancel()
	err := d.store.NoteNotApplied(ctx, release, why)
	if err != nil {
		d.log.Warn("cannot update the release's summary", "release", release, "error", err)
	}
	return err == nil
}
