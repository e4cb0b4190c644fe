package rollout

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/staged-installer/installer/internal/approval"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/record"
)

// Save turns previews, which are in the order of their dependencies, into what an apply can be held to.
func (i *Installer) Save(ctx context.Context, previews []*Preview) (approval.Plan, error) {
	id, err := i.Client.ID(ctx)
	return approval.Save(id, i.allPlanned(previews), rand.Text), err
}

// Approve holds each request to its release's part of a saved plan. It first plans all releases, so that none
// is written if another has gone beyond the file. The results are those of the releases that have.
func (i *Installer) Approve(ctx context.Context, saved approval.Plan, requests []ApplyRequest) (held []ApplyRequest, outdated []*Result, err error) {
	id, err := i.Client.ID(ctx)
	if err != nil {
		return nil, nil, err
	}
	findings := slices.Repeat([]check.Findings{saved.CheckCluster(id)}, len(requests))
	// A single pass checks its own plan before it writes.
	if id == saved.Cluster && len(requests) > 1 {
		previews, err := i.PreviewAll(ctx, requests)
		if err != nil {
			return nil, nil, err
		}
		findings = saved.Check(i.allPlanned(previews))
	}
	for n, request := range requests {
		request.Approved = saved.Of(request.Release.Name)
		held = append(held, request)
		if findings[n] != nil {
			outdated = append(outdated, &Result{Release: request.Release.Name, Findings: findings[n], Err: check.Refuse("the saved plan is outdated")})
		}
	}
	return held, outdated, nil
}

func (i *Installer) allPlanned(previews []*Preview) (plans []approval.Planned) {
	for _, preview := range previews {
		plans = append(plans, i.planned(preview))
	}
	return plans
}

func (i *Installer) planned(preview *Preview) approval.Planned {
	a, read := preview.Analysis, preview.read
	// What a chart looks up may have been changed by that very run.
	sameContent := a.History.Attempted == a.Digest || read.Request.ChartWasAttempted()
	return approval.Planned{
		Plan: preview.Plan, Analysis: a, Chart: read.Request.ChartIdentity(), Record: read.Record.Version(), Redactor: i.Redactor,
		Unfinished: sameContent && read.Record != nil && read.Record.Outcome.Status != record.Succeeded,
	}
}
