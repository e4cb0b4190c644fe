package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

// outcome is what an attempt leaves the release as.
type outcome struct {
	notReady error
	backOff  bool
}

var errRolledBack = errors.New("the wanted revision failed and was rolled back; it is tried again once the config changes")

// reconcile applies the wanted content or, where that cannot be done, the last good revision.
func (w *worker) reconcile(ctx context.Context, wanted Wanted) outcome {
	records, err := w.store.Records(ctx)
	if err != nil {
		return outcome{notReady: err, backOff: true}
	}
	w.watches.valuesFrom = nil
	if chart := wanted.Request.Chart; chart != nil && wanted.Err == nil {
		w.watches.valuesFrom = chart.ValuesFrom()
		wanted.Request.Release = wanted.release()
		// The watches come first, so that no change to the values falls between the read and their start.
		if _, wanted.Err = w.watches.cover(ctx, wanted.Request.Release); wanted.Err == nil {
			wanted.Request.Request, wanted.Err = w.renderSettled(ctx, wanted.Request, records[w.name])
		}
		if ctx.Err() == nil {
			w.publishRendering(wanted.Err)
		}
	}
	request, rec := wanted.Request, records[w.name]
	pass := w.observe
	if w.mayWrite(ctx) {
		pass = w.enforce
	}
	obstacle := w.obstacle(wanted, rec)
	if obstacle == nil {
		result := pass(ctx, request)
		_, refused := errors.AsType[check.Refusal](result.Err)
		if !refused {
			if result.RolledBack != nil && result.RolledBack.Err == nil {
				w.enqueueUrgent()
			}
			// A suspended release waits for a change. A follower retries too, to notice that no one leads.
			return outcome{notReady: causeOf(result), backOff: result.Err != nil && !errors.Is(result.Err, rollout.ErrSuspended)}
		}
		obstacle = causeOf(result)
	}
	fallback := outcome{notReady: obstacle, backOff: !errors.Is(obstacle, errRolledBack) && !errors.Is(obstacle, rollout.ErrHeldBack) && (wanted.Err == nil || wanted.Request.Chart != nil)}
	revision := toEnforce(rec, obstacle)
	if revision == nil {
		return fallback
	}
	stored, err := w.installer.Reader().Stored(ctx, request.Request, revision)
	if err == nil {
		err = causeOf(pass(ctx, request.WithRevision(stored)))
	}
	fallback.notReady = fmt.Errorf("revision %d stays in force: %w", revision.Number, errors.Join(obstacle, err))
	fallback.backOff = fallback.backOff || err != nil
	return fallback
}

// renderSettled renders a chart once more, after a rest, if it drops an object although its inputs are the same.
// It then goes by what it sees of the cluster, such as a kind that another release is about to bring back.
func (w *worker) renderSettled(ctx context.Context, request rollout.ApplyRequest, rec *state.Record) (gather.Request, error) {
	rendered, err := w.installer.Reader().Rendered(ctx, request.Request, request.Options.Adopt)
	if err != nil || !rendered.ChartWasAttempted() || !drops(rendered.Release, rec) || isLatest(rendered.Release, rec) {
		return rendered, err
	}
	w.log.Info("the chart drops an object for what it sees of the cluster, so that must first last for "+longRest.String(), "release", w.name)
	select {
	case <-ctx.Done():
		return rendered, context.Cause(ctx)
	case <-time.After(longRest):
		return w.installer.Reader().Rendered(ctx, request.Request, request.Options.Adopt)
	}
}

// toEnforce picks the revision to keep in force, or nil. It never takes back an upgrade that was only interrupted.
func toEnforce(rec *state.Record, obstacle error) *record.Revision {
	if rec == nil || rec.Current == 0 {
		return nil
	}
	switch latest := rec.Latest(); {
	case latest.Number == rec.Current:
	case errors.Is(obstacle, rollout.ErrHeldBack):
		return nil
	case latest.Outcome.Status == record.Running:
		return latest
	}
	return rec.Effective()
}

// obstacle says why the wanted content must not be tried, or returns nil.
func (w *worker) obstacle(wanted Wanted, rec *state.Record) error {
	if wanted.Err != nil {
		return wanted.Err
	}
	release := wanted.Request.Release
	desired, _ := facts.Resolve(release, object.APIs{})
	if rec != nil && rec.RolledBack(facts.Digest(desired), facts.RulesDigest(release)) {
		return errRolledBack
	}
	for _, name := range release.DependsOn {
		if dependency := w.worker(name); dependency != nil && dependency.problem() != nil {
			return fmt.Errorf("%w until %s is ready", rollout.ErrHeldBack, name)
		}
	}
	return nil
}

// causeOf returns a pass's error with the findings that explain it.
func causeOf(result *rollout.Result) error {
	err := result.Err
	if undo := result.RolledBack; undo != nil && undo.Err != nil {
		err = fmt.Errorf("%w; the rollback failed too: %w", err, causeOf(undo))
	}
	for _, finding := range result.Findings {
		if finding.Severity == check.Error {
			err = fmt.Errorf("%w; %s %s: %s (%s)", err, finding.Code, finding.Object, finding.Message, finding.Fix)
		}
	}
	return err
}

// enforce runs a pass as the leader, and tells of its result.
func (w *worker) enforce(ctx context.Context, request rollout.ApplyRequest) *rollout.Result {
	result, ran := w.watched(ctx, request, w.installer.Reconcile)
	if ran {
		w.claim(ctx)
		w.publish(result)
	}
	return result
}

// observe runs a pass that stores nothing.
func (w *worker) observe(ctx context.Context, request rollout.ApplyRequest) *rollout.Result {
	result, _ := w.watched(ctx, request, w.installer.Observe)
	return result
}

// watched runs one pass with the watches in place. Ran is false if it has not begun, or was told to stop.
func (w *worker) watched(
	ctx context.Context, request rollout.ApplyRequest, pass func(context.Context, rollout.ApplyRequest) *rollout.Result,
) (result *rollout.Result, ran bool) {
	if _, err := w.watches.cover(ctx, request.Release); err != nil {
		return &rollout.Result{Release: w.name, Err: err}, false
	}
	request.Options.Contested = w.contest.fields(time.Now())
	result = pass(ctx, request)
	w.forgetOwnDeletions(result)
	if ctx.Err() != nil {
		return result, false
	}
	// Kinds that the pass defined can be watched only now, and may have changed without notice.
	if grew, err := w.watches.cover(ctx, request.Release); err != nil {
		result.Err = errors.Join(result.Err, err)
	} else if grew {
		w.enqueue()
	}
	return result, true
}

// claim marks the record, so that a restarted daemon with a broken config knows what to enforce.
func (w *worker) claim(ctx context.Context) {
	records, err := w.store.Records(ctx)
	if rec := records[w.name]; rec != nil && !rec.Managed() {
		err = w.store.Annotate(ctx, w.name, state.DaemonAnnotation, new("true"))
	}
	if err != nil {
		w.log.Error("cannot mark the record", "release", w.name, "error", err)
	}
}

// publish updates the metrics, and logs and raises Events for changes and for new failures.
func (w *worker) publish(result *rollout.Result) {
	w.metrics.observe(result)
	w.publishWarnings(result.Findings)
	if cause := causeOf(result); cause != nil {
		w.log.Error("the pass failed", "release", w.name, "error", cause, "steps", report.Steps(result.Changes))
		if cause.Error() != w.lastFailure && !errors.Is(cause, rollout.ErrSuspended) {
			w.event(w.name, corev1.EventTypeWarning, "Failed", cause.Error())
		}
		w.lastFailure = cause.Error()
		return
	}
	w.lastFailure = ""
	if len(result.Changes) > 0 {
		first := result.Changes[0]
		w.log.Info("applied", "release", w.name, "revision", result.Revision,
			"changes", len(result.Changes), "seconds", result.Duration.Seconds(), "steps", report.Steps(result.Changes))
		message := fmt.Sprintf("revision %d; changes: %d, starting with %s %s (%s)",
			result.Revision, len(result.Changes), first.Action, first.Object, first.Reason)
		w.event(w.name, corev1.EventTypeNormal, "Applied", message)
	}
	for _, field := range w.contest.note(result.Drift, time.Now()) {
		w.log.Warn("another controller keeps rewriting a field, so it is left alone for an hour; "+
			"add it to ignore, or stop that controller", "release", w.name, "field", field)
		w.event(w.name, corev1.EventTypeWarning, "FieldContested",
			field+" keeps being rewritten, and is left alone for an hour")
	}
	w.metrics.contested.WithLabelValues(w.name).Set(float64(len(w.contest.given)))
}

// publishRendering tells once of each new reason why a chart does not render. No pass does, since none is run for it.
func (w *worker) publishRendering(err error) {
	if err != nil && fmt.Sprint(w.lastRendering) != err.Error() {
		w.log.Error("the chart cannot be rendered; the last good revision stays in force", "release", w.name, "error", err)
		w.event(w.name, corev1.EventTypeWarning, "Failed", err.Error())
	}
	w.lastRendering = err
}

// toldWarnings are about a pass's own input, or need a person soon. The others are left to doctor.
var toldWarnings = []check.Code{
	check.StateRebuilt, check.StateDamaged, check.DuplicateEntry, check.CertificateExpiring, check.GateStripped, check.UpgradeSkipsVersion,
}

// publishWarnings logs each of toldWarnings once, for as long as it lasts.
func (w *worker) publishWarnings(findings check.Findings) {
	for _, finding := range findings {
		if slices.Contains(toldWarnings, finding.Code) && !slices.Contains(w.lastFindings, finding) {
			w.log.Warn(finding.Message,
				"release", w.name, "code", string(finding.Code), "object", finding.Object, "fix", finding.Fix)
		}
	}
	w.lastFindings = findings
}
