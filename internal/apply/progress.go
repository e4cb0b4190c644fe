package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Progress reports a pass's events as they happen, and collects them for its result. It is safe for concurrent use.
type Progress struct {
	release string
	report  func(Event)

	mu      sync.Mutex
	stage   plan.StageName
	entered time.Time
	summary Summary
}

// Summary is what a pass has done.
type Summary struct {
	Changes  []Change
	Webhooks []webhook.Status
	// Findings are those that only the run could make.
	Findings check.Findings
	// Stages holds the time spent in each stage.
	Stages map[plan.StageName]time.Duration
}

// NewProgress starts in the preflight stage.
func NewProgress(release string, report func(Event)) *Progress {
	return &Progress{
		release: release, report: report, stage: plan.Preflight, entered: time.Now(),
		summary: Summary{Stages: map[plan.StageName]time.Duration{}},
	}
}

// Enter ends one stage and begins another.
func (p *Progress) Enter(stage plan.StageName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary.Stages[p.stage] += time.Since(p.entered)
	p.stage, p.entered = stage, time.Now()
}

// Finish ends the last stage.
func (p *Progress) Finish() Summary {
	p.Enter(p.currentStage())
	slices.SortFunc(p.summary.Webhooks, webhook.Status.Compare)
	return p.summary
}

func (p *Progress) currentStage() plan.StageName {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stage
}

func (p *Progress) emit(event Event) {
	event.Release, event.Stage = p.release, p.currentStage()
	p.report(event)
}

// Notice reports something worth knowing.
func (p *Progress) Notice(format string, args ...any) {
	p.emit(Event{Kind: Notice, Text: fmt.Sprintf(format, args...)})
}

// Waiting reports what holds a subject up, until Awaited.
func (p *Progress) Waiting(subject, text string) {
	p.emit(Event{Kind: Waiting, Subject: subject, Text: text})
}

// Awaited reports that the wait for a subject is over.
func (p *Progress) Awaited(subject string) { p.emit(Event{Kind: Awaited, Subject: subject}) }

// Did reports a write.
func (p *Progress) Did(action plan.Action, ref object.Ref, reason string) {
	p.mu.Lock()
	change := Change{Stage: p.stage, Action: action, Object: ref.String(), Reason: reason}
	p.summary.Changes = append(p.summary.Changes, change)
	p.mu.Unlock()
	p.emit(Event{Kind: Done, Action: action, Subject: ref.String(), Text: reason})
}

// Warn adds a finding to the summary.
func (p *Progress) Warn(finding check.Finding) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary.Findings = append(p.summary.Findings, finding)
}

// SetWebhook puts a webhook into the summary, in place of what an earlier look found.
func (p *Progress) SetWebhook(status webhook.Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(p.summary.Webhooks, func(known webhook.Status) bool { return known.Compare(status) == 0 })
	p.summary.Webhooks = append(others, status)
}

// await waits, and shows for what.
func (p Session) await(ctx context.Context, subject string, wait cluster.Wait) error {
	defer p.Progress.Awaited(subject)
	wait.Report = func(pending string) { p.Progress.Waiting(subject, pending) }
	if err := p.Client.Await(ctx, wait); err != nil {
		return fmt.Errorf("waiting for %s: %w", subject, err)
	}
	return nil
}

// shownObjects bounds the lines of progress of one wait for many objects.
const shownObjects = 5

// pendingObject is an object that a wait is not yet content with.
type pendingObject struct {
	ref    object.Ref
	reason string
}

// awaitObjects is await for objects of one kind, of which each gets its own line of progress.
func (p Session) awaitObjects(ctx context.Context, wait cluster.Wait, check func(context.Context) ([]pendingObject, error)) error {
	var shown []pendingObject
	show := func(pending []pendingObject) {
		pending = pending[:min(len(pending), shownObjects)]
		for _, before := range shown {
			if !slices.ContainsFunc(pending, func(now pendingObject) bool { return now.ref == before.ref }) {
				p.Progress.Awaited(before.ref.String())
			}
		}
		for _, now := range pending {
			p.Progress.Waiting(now.ref.String(), now.reason)
		}
		shown = pending
	}
	defer show(nil)
	wait.Report = func(string) {}
	wait.Check = func(ctx context.Context) (string, error) {
		pending, err := check(ctx)
		if show(pending); len(pending) == 0 {
			return "", err
		}
		return andMore(fmt.Sprintf("waiting for %s: %s", pending[0].ref, pending[0].reason), len(pending)), err
	}
	return p.Client.Await(ctx, wait)
}

func isTimeout(err error) bool { return errors.Is(err, cluster.ErrTimeout) }

// explained is an error with lines that say more.
func explained(err error, lines ...string) error {
	if len(lines) == 0 {
		return err
	}
	return fmt.Errorf("%w\n  %s", err, strings.Join(lines, "\n  "))
}

func andMore(first string, count int) string {
	if count > 1 {
		return fmt.Sprintf("%s (and %d more)", first, count-1)
	}
	return first
}
