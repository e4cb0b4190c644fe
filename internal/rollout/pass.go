package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/approval"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

const (
	// maxPlans bounds how often one pass plans.
	maxPlans = 6
	// cleanUpTimeout fits within a pod's default grace period.
	cleanUpTimeout = 24 * time.Second
)

// pass is one run of a verb over one release. It has a round for each plan that it makes.
type pass struct {
	installer *Installer
	request   gather.Request
	previewer previewer
	by        initiator
	// approved and decode are those of an ApplyRequest, and rollbackOf is the revision that a rollback goes to. All may be zero.
	approved   *approval.Release
	decode     func(gather.Request) (gather.Request, error)
	rollbackOf int

	store *state.Store
	limit *cluster.TimeLimit
	lock  *state.Lock
	// partnerLocks are those of the plan's partners.
	partnerLocks []*state.Lock
	progress     *apply.Progress
	recorder     *state.Recorder
	keeper       *gate.Keeper
	result       Result
	// firstRevision is the one that was current when the pass began to store.
	firstRevision int
	// refused holds what only the real writes of earlier rounds could show.
	refused map[object.Ref]*plan.Refusal

	// steps are those of all its plans that change an object.
	steps []plan.Step

	// preview and executor are those of the latest round, or nil.
	preview  *Preview
	executor *apply.Executor
}

func (i *Installer) newPass(request gather.Request, previewer previewer, by initiator) *pass {
	p := &pass{
		installer: i, request: request, previewer: previewer, by: by, store: i.Reader().Store(request),
		progress: apply.NewProgress(request.Release.Name, i.Report), result: Result{Release: request.Release.Name},
		refused: map[object.Ref]*plan.Refusal{},
	}
	p.recorder, p.keeper = state.NewRecorder(p.store), gate.NewKeeper(i.Client, p.mayWrite)
	// A webhook of the release may guard the lock and the record too.
	p.store.Write = func(ctx context.Context, try func() error) error { return p.executor.WriteState(ctx, try) }
	return p
}

func (p *pass) mayWrite() error {
	err := p.lock.Held()
	for _, lock := range p.partnerLocks {
		err = cmp.Or(err, lock.Held())
	}
	return err
}

func (p *pass) record() *state.Record { return p.preview.read.Record }

// run plans and runs until a plan has been carried out, and then cleans up.
func (p *pass) run(ctx context.Context) *Result {
	ctx, p.limit = cluster.LimitTime(ctx, p.request.Timeout)
	defer p.limit.Stop()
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
		p.installer.Reads.End()
		maps.Copy(p.refused, p.executor.Refusals())
		p.progress.Notice("planning again: %s", surprise.Cause)
		err = p.round(ctx)
	}
	if refusal, refused := errors.AsType[check.Refusal](err); refused && p.recorder.Begun() {
		err = errors.New(refusal.Reason) // A refusal promises that nothing was written.
	}
	p.result.Err = p.finish(ctx, err)
	summary := p.progress.Finish()
	p.result.Changes, p.result.Webhooks, p.result.Stages = summary.Changes, summary.Webhooks, summary.Stages
	for _, finding := range summary.Findings.Finished(p.request.SkipChecks) {
		if !slices.Contains(p.result.Findings, finding) {
			p.result.Findings = append(p.result.Findings, finding)
		}
	}
	p.result.Duration = time.Since(p.limit.Started)
	return &p.result
}

// round is read, plan, check, lock and run.
func (p *pass) round(ctx context.Context) error {
	if err := p.saveProgress(ctx); err != nil {
		return err
	}
	p.progress.Enter(plan.Preflight)
	preview, err := p.plan(ctx)
	if err != nil {
		return err
	}
	if p.approved != nil {
		preview.Findings = append(preview.Findings, p.approved.Check(p.installer.planned(preview), p.recorder.Begun())...)
	}
	p.begin(preview)
	if err := p.mayRun(); err != nil {
		return err
	}
	if p.installer.Planned != nil {
		p.installer.Planned(preview.Plan)
	}
	if preview.Plan.Stores {
		p.forewarn()
		p.installer.Reads.End()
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
		p.request = preview.read.Request.Fixed()
		if err := p.recorder.Begin(ctx, change, p.request.Release, p.rollbackOf); err != nil {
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
	p.steps = append(p.steps, preview.Plan.Steps(plan.Create, plan.Update, plan.Adopt, plan.Recreate, plan.Delete, plan.Run)...)
	p.recorder.Load(preview.read.Record, preview.read.Journal)
	p.keeper.ForgetGone(preview.Analysis.Snapshot.Webhooks)
	p.executor = apply.New(apply.Session{
		Client: p.installer.Client, Keeper: p.keeper, Recorder: p.recorder, Progress: p.progress, MayWrite: p.mayWrite, Redactor: p.installer.Redactor,
		CheckAgain: func(ctx context.Context, stages []plan.Stage) ([]plan.Loss, error) {
			return p.installer.Preflight().CheckAgain(ctx, preview.Analysis, stages)
		},
	}, preview.Plan)
	if p.lock == nil {
		p.store.Manager = preview.Plan.Manager
	}
	p.limit.Allow(preview.Plan.Grace)

	a, first := preview.Analysis, !p.recorder.Begun()
	p.result.Edits = a.Edits()
	if first {
		p.firstRevision = preview.read.Record.Current
		p.result.Unchanged, p.result.Findings, p.result.Drift = a.Unchanged(), nil, a.Drift()
		p.result.Deadlocked = slices.ContainsFunc(a.Cycles, func(cycle outage.Cycle) bool { return cycle.Deadlocked })
	}
	for _, finding := range preview.Findings {
		// A later round would only find the gates of this pass.
		if first || finding.Severity == check.Error {
			p.result.Findings = append(p.result.Findings, finding)
		}
	}
}

func (p *pass) mayRun() error {
	if p.preview.Plan.Stores {
		return cmp.Or(p.by.mayStore(p.preview), p.preview.Obstacle())
	}
	return p.preview.Obstacle()
}
