// Package gather reads a planner's input: a release's record, its chart's objects in this cluster, and the snapshot.
// Package preflight reads the rest as the planner asks for it.
package gather

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// Reader reads one cluster. It stores nothing.
type Reader struct {
	Client *cluster.Client
	// Report receives notices. It is called from many goroutines.
	Report func(apply.Event)
	// Redactor learns each Secret that is read.
	Redactor *object.Redactor
	// Reads, which may be nil, is shared with the other snapshots of one command.
	Reads *cluster.Reads
}

func (r Reader) sharing() Reader {
	r.Client = r.Client.Sharing(r.Reads)
	return r
}

// Store returns the state of a request's release.
func (r Reader) Store(request Request) *state.Store {
	return state.NewStore(r.Client, request.StateNamespace, object.Manager(request.Release.Name))
}

// Result is a planner's input, and the state that it rests on.
type Result struct {
	Input facts.Input
	// Request has the objects of its chart.
	Request Request
	// Findings are those about the release's sources and its state.
	Findings check.Findings
	// Record is the release's, which may be new. Records holds all in the state namespace.
	Record  *state.Record
	Records map[string]*state.Record
	Journal record.Journal
	// Stop holds the findings that leave nothing to plan, or is nil. There is no Input then.
	Stop check.Findings
}

// ForApply reads for an install, an upgrade or a rollback. Adopt looks for Helm's record even where there was none before.
func (r Reader) ForApply(ctx context.Context, request Request, siblings Siblings, adopt bool) (Result, error) {
	r = r.sharing()
	s, request, err := r.open(ctx, request, adopt)
	if err != nil {
		return stopped(request, err)
	}
	input, err := r.inputOf(ctx, request, s)
	if err != nil {
		return Result{}, err
	}
	input = s.withoutUncertainPrunes(withHelmRevision(input, request.rendering))
	input, err = r.withCluster(ctx, request, s, input)
	if err != nil {
		return Result{}, err
	}
	if wouldInstallAgain(request, input) {
		request.upgrades, request.rendering = true, nil
		return r.ForApply(ctx, request, siblings, adopt)
	}
	if strays, err := r.checkStrays(ctx, request, input); err != nil || len(strays) > 0 {
		return Result{Request: request, Record: s.record, Stop: strays}, err
	}
	dropped, err := r.checkInstallOnlyValues(ctx, request, s, input)
	if err != nil {
		return Result{}, err
	}
	input.History.Previous, err = r.withArrivals(ctx, request, siblings, s.records, input)
	if err != nil {
		return Result{}, err
	}
	input, err = r.withAssumptions(ctx, request, s, input)
	if err != nil {
		return Result{}, err
	}
	input.Others, err = r.others(ctx, input, s.record.Holders)
	if err != nil {
		return Result{}, err
	}
	input.Siblings, err = siblings.shipped(ctx, r, input)
	return s.result(request, input, request.Findings, dropped, checkRegeneratedKeys(request.rendering, input), s.damageFindings(request.StateNamespace)), err
}

// FromCluster is the origin of an object that a repair has only read from the cluster, and so never creates.
const FromCluster = "the cluster"

// ForRepair reads for a repair. Partners is as in the planner's input.
func (r Reader) ForRepair(ctx context.Context, request Request, partners map[object.Ref]string) (Result, error) {
	r = r.sharing()
	s, request, err := r.open(ctx, request, false)
	if err != nil {
		return stopped(request, err)
	}
	input, err := r.inputOf(ctx, request, s)
	if err != nil {
		return Result{}, err
	}
	input, err = r.withCluster(ctx, request, s, s.withoutUncertainPrunes(input))
	if err != nil {
		return Result{}, err
	}
	for _, d := range input.Desired {
		// Whoever has deleted it a moment ago may be removing the release.
		if live := input.Snapshot.Live[d.Ref]; d.Origin == FromCluster && !input.Snapshot.Forbidden[d.Ref] && (live == nil || live.GetDeletionTimestamp() != nil) {
			return Result{}, fmt.Errorf("%s is being deleted, so its server is left alone", d.Ref)
		}
	}
	input.Partners = partners
	input, err = r.withAssumptions(ctx, request, s, input)
	return s.result(request, input, findingsOfRepair(request.Findings, input), s.damageFindings(request.StateNamespace)), err
}

// open reads the state, and renders the request's chart with it.
func (r Reader) open(ctx context.Context, request Request, adopt bool) (stored, Request, error) {
	s, err := r.readState(ctx, request)
	if err == nil {
		err = r.holdToBinding(ctx, request, s.record, request.ruleForInstall())
	}
	if err == nil {
		request, err = r.renderChart(ctx, request, s, adopt)
	}
	return s, request, err
}

// findingsOfRepair leaves out what is wrong with a take-over or with a value that exists, since a repair touches neither.
func findingsOfRepair(findings check.Findings, input facts.Input) check.Findings {
	return slices.DeleteFunc(slices.Clone(findings), func(finding check.Finding) bool {
		exists := func(d facts.Desired) bool {
			return d.Ref.String() == finding.Object && input.Snapshot.Live[d.Ref] != nil
		}
		isAboutValue := finding.Code == check.DuplicateEntry || finding.Code == check.GeneratedValueUnclear
		return finding.Code == check.AdoptionChangesSettings ||
			(isAboutValue && finding.Severity == check.Error && slices.ContainsFunc(input.Desired, exists))
	})
}

// stopped returns the result for an error that is a finding, and passes any other on.
func stopped(request Request, err error) (Result, error) {
	if wrong, is := errors.AsType[misplaced](err); is {
		return Result{Request: request, Record: wrong.record, Stop: wrong.findings}, nil
	}
	if forbidden, is := errors.AsType[forbiddenValues](err); is {
		// A rendering with other values would show changes that are none.
		finding := check.Unread("nothing of the release was checked, since its values are unknown: " + forbidden.Error())
		return Result{Request: request, Stop: check.Findings{finding}}, nil
	}
	return Result{}, err
}
