package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

const (
	// maxPlans bounds how often one pass plans.
	maxPlans = 6
	// cleanUpTimeout fits within a pod's default grace period.
	cleanUpTimeout = 24 * time.Second
)

// previewer takes a snapshot and plans. It is all that tells an apply, a repair and an uninstall apart.
type previewer func(context.Context, Request) (*Preview, error)

// pass is one run of a command over one release. It has a round for each plan that it makes.
type pass struct {
	*Installer
	request  Request
	planner  previewer
	store    *state.Store
	limit    *timeLimit
	lock     *state.Lock
	progress *apply.Progress
	recorder *state.Recorder
	keeper   *gate.Keeper
	result   Result

	// firstRevision is the one that was current when the pass began to store.
	firstRevision int

	// preview and executor are those of the latest round, or nil.
	preview  *Preview
	executor *apply.Executor
}

func (i *Installer) newPass(request Request, planner previewer) *pass {
	p := &pass{
		Installer: i, request: request, planner: planner, store: i.store(request),
		progress: apply.NewProgress(request.Release.Name, i.Report), result: Result{Release: request.Release.Name},
	}
	p.recorder, p.keeper = state.NewRecorder(p.store), gate.NewKeeper(i.Client, p.mayWrite)
	// A webhook of the release may guard the lock and the record too.
	p.store.Write = func(ctx context.Context, try func() error) error { return p.executor.WriteState(ctx, try) }
	return p
}

func (p *pass) mayWrite() error { return p.lock.Held() }

// run plans and runs until a plan has been carried out, and then cleans up.
func (p *pass) run(ctx context.Context) *Result {
	ctx, p.limit = limitTime(ctx, p.request.Timeout)
	defer p.limit.stop()
	err := p.round(ctx)
	for plans := 1; ; plans++ {
		surprise, surprised := errors.AsType[apply.Surprise](err)
		if !surprised {
			break
		}
		if plans == maxPlans {
			err = fmt.Errorf("the cluster keeps changing under the plan: %w", err)
			break
		}
		p.Reads.End()
		p.noteRefusals()
		p.progress.Notice("planning again: %s", surprise.Cause)
		err = p.round(ctx)
	}
	if refusal, refused := errors.AsType[Refusal](err); refused && p.recorder.Begun() {
		err = errors.New(refusal.Reason) // A refusal promises that nothing was written.
	}
	p.result.Err = p.finish(ctx, err)
	summary := p.progress.Finish()
	p.result.Changes, p.result.Webhooks, p.result.Stages = summary.Changes, summary.Webhooks, summary.Stages
	for _, finding := range summary.Findings.Finished(p.request.Options.SkipChecks) {
		if !slices.Contains(p.result.Findings, finding) {
			p.result.Findings = append(p.result.Findings, finding)
		}
	}
	p.result.Duration = time.Since(p.limit.started)
	return &p.result
}

// round is snapshot, plan, check, lock and run.
func (p *pass) round(ctx context.Context) error {
	if err := p.saveProgress(ctx); err != nil {
		return err
	}
	p.progress.Enter(plan.Preflight)
	preview, err := p.plan(ctx)
	if err != nil {
		return err
	}
	preview.Findings = append(preview.Findings, p.request.Approved.outdated(p.Installer, preview, p.recorder.Begun())...)
	p.begin(preview)
	if err := p.mayRun(); err != nil {
		return err
	}
	if p.request.Planned != nil {
		p.request.Planned(preview.Plan)
	}
	if preview.Plan.Stores {
		p.forewarn()
		p.Reads.End()
		if err := p.acquire(ctx); err != nil {
			return err
		}
	} else if len(preview.Plan.Steps(plan.Probe)) == 0 {
		// All is well, so the probes of the snapshot are the only ones.
		for _, status := range preview.Analysis.WebhookStatuses() {
			p.progress.SetWebhook(status)
		}
	}
	if change := preview.Plan.Record; change != nil {
		// From here on the revision is fixed, although the run changes what its chart has looked up.
		p.request.Release, p.request.Chart = preview.request.Release, nil
		p.request.Findings, p.request.rendering = preview.request.Findings, preview.request.rendering
		if err := p.recorder.Begin(ctx, change, p.request.Release, p.request.rollbackOf); err != nil {
			return err
		}
	}
	return p.executor.Run(ctx)
}

// forewarn says before the first write what is hard to mend after it.
func (p *pass) forewarn() {
	for _, finding := range p.preview.Findings {
		if finding.Code == check.ConversionLeft && p.lock == nil {
			p.progress.Notice("%s: %s; %s", finding.Object, finding.Message, finding.Fix)
		}
	}
}

// noteRefusals tells the next plan what only a real write could show.
func (p *pass) noteRefusals() {
	refused := map[object.Ref]*plan.Refusal{}
	maps.Copy(refused, p.request.refused)
	maps.Copy(refused, p.executor.Refusals())
	p.request.refused = refused
}

// saveProgress lets the next plan start from what the last one has done.
func (p *pass) saveProgress(ctx context.Context) error {
	if !p.recorder.Begun() {
		return nil
	}
	err := p.recorder.Save(ctx)
	if _, surprised := errors.AsType[apply.Surprise](err); surprised {
		return nil // A webhook that only the next plan can know is in the way. That plan repeats what is not recorded.
	}
	return err
}

// begin makes a preview the pass's present one.
func (p *pass) begin(preview *Preview) {
	p.preview = preview
	p.recorder.Load(preview.record, preview.journal)
	p.keeper.ForgetGone(preview.Analysis.Snapshot.Webhooks)
	p.executor = apply.New(apply.Session{
		Client: p.Client, Keeper: p.keeper, Recorder: p.recorder, Progress: p.progress, MayWrite: p.mayWrite, Redactor: p.Redactor,
		CheckAgain: func(ctx context.Context, stages []plan.Stage) ([]plan.Loss, error) {
			return p.preflight().CheckAgain(ctx, preview.Analysis, stages)
		},
	}, preview.Plan)
	if p.lock == nil {
		p.store.Manager = preview.Plan.Manager
	}
	p.limit.allow(preview.Plan.Grace)

	a, first := preview.Analysis, !p.recorder.Begun()
	p.result.Edits = a.Edits()
	if first {
		p.firstRevision = preview.record.Current
		p.result.Unchanged, p.result.Findings, p.result.Drift = a.Unchanged(), nil, a.Drift()
		p.result.Deadlocked = slices.ContainsFunc(a.Cycles, func(cycle plan.Cycle) bool { return cycle.Deadlocked })
	}
	for _, finding := range preview.Findings {
		// A later round would only find the gates of this pass.
		if first || finding.Severity == check.Error {
			p.result.Findings = append(p.result.Findings, finding)
		}
	}
}

func (p *pass) mayRun() error {
	stores, findings := p.preview.Plan.Stores, p.preview.Findings
	switch {
	case stores && p.request.ByDaemon && p.preview.record.Suspended():
		return ErrSuspended
	case stores && p.request.ReadOnly && !findings.Has(check.Error):
		return ErrNotInstalled
	}
	return p.preview.Obstacle()
}

// finish runs on every way out of a pass.
func (p *pass) finish(ctx context.Context, cause error) error {
	if p.preview == nil {
		return cause
	}
	defer func() { p.result.Revision = p.preview.record.Current }()
	interrupted := ctx.Err() != nil && !errors.Is(context.Cause(ctx), cluster.ErrTimeout)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if p.lock != nil {
		// The Lease goes with the record.
		defer func() { p.lock.Release(ctx, p.preview.record.Version() == "") }()
		if p.lock.Held() != nil {
			return errors.Join(cause, errors.New("the run that has the lock now, or the next one, finishes the job"))
		}
	}
	p.executor.BeginCleanUp()
	errs, failed := []error{cause}, cause != nil && p.recorder.Begun()
	// Each part gets its own share of the time, so that the exemptions are lifted whatever else hangs.
	part := func(needed bool, work func(context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout/4)
		defer cancel()
		if needed {
			errs = append(errs, work(ctx))
		}
	}
	part(failed, p.executor.PutBackWebhooks)
	// An interrupted run says nothing against its values, and the next run checks them.
	part(failed && !interrupted, p.executor.PutBackUnchecked)
	part(p.recorder.Begun(), func(ctx context.Context) error {
		ending := state.Ending{Interrupted: interrupted}
		if cause != nil {
			ending.Failure = p.Redactor.Redact(cause.Error())
		}
		return p.recorder.Conclude(ctx, ending, p.progress.Notice)
	})
	part(true, p.executor.LiftAll)
	if failed {
		p.executor.ReportGates(ctx)
	}
	part(p.recorder.Begun() || (cause == nil && !p.request.ReadOnly), p.summarise)
	return errors.Join(errs...)
}

// summarise never fails a pass: an older role lacks the right, and the next pass makes up for it.
func (p *pass) summarise(ctx context.Context) error {
	// A daemon would say the same on every pass.
	if err := p.store.Summarise(ctx, p.preview.record); err != nil && (p.recorder.Begun() || !p.request.ByDaemon) {
		p.progress.Notice("the release's summary ConfigMap is skipped: %v", err)
	}
	return nil
}
