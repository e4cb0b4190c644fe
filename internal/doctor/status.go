package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// Status is how a release stands against its current revision.
type Status struct {
	Record   *state.Record
	Problems []string
	Webhooks []webhook.Status
	// Drift lists the writes that would bring the current revision back.
	Drift []apply.Change
	Edits []record.Edit
	// Additions are what others have put into its workloads and roles.
	Additions []fields.Addition
	// Findings are those about certificates.
	Findings check.Findings
}

const notInstalled = "it is not installed"

// Healthy reports whether nothing is wrong: the release is usable, as its revision says and as it is wanted, or it is uninstalled.
func (s *Status) Healthy() bool { return len(s.Problems) == 0 && len(s.Drift) == 0 }

// Uninstalled reports whether the record stays only so that a daemon does not install the release again.
func (s *Status) Uninstalled() bool { return s.Record.Outcome.Status == record.Uninstalled }

// addNotApplied adds why a daemon cannot apply what is wanted of the release, unless that is "".
func (s *Status) addNotApplied(why string) {
	if failure := s.Record.LastFailure; failure != nil && failure.Message != "" {
		why = strings.Replace(why, failure.Message, "see the last failure", 1)
	}
	if why != "" && !s.Uninstalled() {
		s.Problems = append(s.Problems, "the daemon cannot apply what is wanted: "+why)
	}
}

// StatusOf examines one release.
func StatusOf(ctx context.Context, i *rollout.Installer, request rollout.ApplyRequest, rec *state.Record) (*Status, error) {
	status := &Status{Record: rec}
	if rec.Version() == "" {
		status.Problems = []string{notInstalled}
		return status, nil
	}
	if _, err := i.Reader().Store(request.Request).Journal(ctx, rec); err != nil {
		return nil, err
	}
	if what := rec.Damage.Unreadable(); what != "" {
		status.Problems = []string{"its record is damaged: " + what + "; apply the release to rebuild it"}
		return status, nil
	}
	switch outcome := rec.Outcome; outcome.Status {
	case record.Running:
		status.Problems = []string{"a run is in progress, or was killed; the same command finishes it"}
	case record.Uninstalling:
		status.Problems = []string{"an uninstall is in progress, or was killed; the same command finishes it"}
	case record.Failed:
		status.Problems = []string{"the last run failed"}
	case record.Uninstalled:
		return status, nil
	case record.Succeeded:
	}
	if rec.Suspended() {
		status.Problems = append(status.Problems,
			"it is suspended; resume with "+state.ResumeCommand(request.StateNamespace, rec.Name))
	}
	request.Release.Name = rec.Name
	stored, err := i.Reader().Stored(ctx, request.Request, rec.Effective())
	if refusal, refused := errors.AsType[check.Refusal](err); refused {
		status.Problems = append(status.Problems, refusal.Reason)
		return status, nil
	} else if err != nil {
		return nil, err
	}
	preview, err := i.Preview(ctx, request.WithRevision(stored))
	if err != nil {
		return nil, fmt.Errorf("release %s: %w", rec.Name, err)
	}
	a := preview.Analysis
	status.Problems = append(status.Problems, a.Problems()...)
	status.Webhooks, status.Edits, status.Drift = a.WebhookStatuses(), a.Edits(), driftOf(preview.Plan)
	status.Findings, status.Additions = check.Certificates(a.Facts).Finished(nil), a.Additions()
	return status, nil
}

func driftOf(p *plan.Plan) (changes []apply.Change) {
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			if step.Hook == nil && (step.Action.Writes() || step.Action == plan.Scale || step.Action == plan.Delete) {
				changes = append(changes, apply.ChangeOf(stage.Name, step))
			}
		}
	}
	return object.Unique(changes)
}
