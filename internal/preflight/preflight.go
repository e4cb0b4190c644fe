// Package preflight makes a plan final. The planner says what it needs read or tried, a loop here supplies that as a new
// snapshot, and the checks look at the result. It stores nothing, and is the same for a plan that is shown and one that is run.
package preflight

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/rbac"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Reader answers planners from one cluster.
type Reader struct {
	Client *cluster.Client
	// Report receives progress. It is called from many goroutines.
	Report func(apply.Event)
}

// Request asks for one plan.
type Request struct {
	Input   facts.Input
	Planner planner.Planner
	Checker check.Checker
	// Findings are those that were made while the input was gathered.
	Findings   check.Findings
	SkipChecks []string
	// Assumed are the dependencies that will be applied first.
	Assumed []record.Release
	// Partial does without what the user may not read, and says what was not checked. Such a plan is only shown.
	Partial bool
	// NeverRuns leaves out the user's rights and the validation of the writes.
	NeverRuns bool
}

// Result is a final plan, how it came about, and what the checks found.
type Result struct {
	Plan     *plan.Plan
	Analysis *planner.Analysis
	Findings check.Findings
	// Partial means that the user may not read all that the plan rests on.
	Partial bool
}

// Run plans until the planner needs nothing more.
func (r Reader) Run(ctx context.Context, request Request) (result Result, err error) {
	result.Plan, result.Analysis, err = r.settle(ctx, request)
	if err != nil {
		return result, err
	}
	a := result.Analysis
	findings, err := r.checkSchemas(ctx, a, request.SkipChecks)
	if err != nil {
		return result, err
	}
	findings = slices.Concat(request.Checker(a), findings, r.findOrphans(ctx, a), request.Findings)
	if result.Plan.HasChanges() && !request.NeverRuns {
		findings = append(findings, r.checkRights(ctx, request, result)...)
	}
	if request.Partial {
		forbidden := check.Forbidden(a)
		findings, result.Partial = append(findings.WithUnprobed(a.Facts), forbidden...), len(forbidden) > 0
	}
	result.Findings = findings.Finished(request.SkipChecks)
	// After an error, the dry-runs would only find it again in other words.
	if result.Findings.Has(check.Error) || !a.Needs.Validation || request.NeverRuns {
		return result, nil
	}
	input := a.Input
	findings, input.Snapshot.Validated, err = r.validate(ctx, request, a)
	if err != nil {
		return result, err
	}
	if len(input.Snapshot.Validated) > 0 {
		result.Plan, result.Analysis = request.Planner(input)
	}
	result.Findings = append(result.Findings, findings...).Finished(request.SkipChecks)
	return result, nil
}

// settle ends, because each round answers all that was asked, and a planner asks nothing twice.
func (r Reader) settle(ctx context.Context, request Request) (*plan.Plan, *planner.Analysis, error) {
	for input := request.Input; ; {
		p, a := request.Planner(input)
		var err error
		switch needs := a.Needs; {
		case needs.Reads():
			input.Snapshot, err = r.read(ctx, a, needs, request.Partial)
		case needs.Surroundings:
			input.Snapshot, err = r.Client.WithSurroundings(ctx, a.Facts, nil)
		case len(needs.Updates) > 0:
			input.Snapshot.DryRuns = with(input.Snapshot.DryRuns, r.tryUpdates(ctx, needs.Updates))
		default:
			return p, a, nil
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

// read returns the analysis's snapshot with the lookups, the user and the probes that it needs.
func (r Reader) read(ctx context.Context, a *planner.Analysis, needs planner.Needs, partial bool) (snapshot facts.Snapshot, err error) {
	snapshot = a.Snapshot
	var lists map[safety.Lookup]safety.List
	var gaps []string
	user := snapshot.User
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		lists, gaps, err = r.lookUp(ctx, a.Snapshot, needs.Lookups, partial)
		return err
	})
	if needs.User {
		group.Go(func() error {
			info, err := r.Client.User(ctx)
			user = &info
			if webhook.Unanswered(err) != "" || (partial && cluster.LacksRight(err)) {
				return nil
			}
			return err
		})
	}
	if needs.Probes {
		group.Go(func() (err error) {
			snapshot, err = r.Probe(ctx, a.Facts, a.ForeignWebhooks())
			return err
		})
	}
	err = group.Wait()
	snapshot.Lists, snapshot.User, snapshot.Gaps = with(snapshot.Lists, lists), user, slices.Concat(snapshot.Gaps, gaps)
	return snapshot, err
}

// with returns a new map, since an earlier analysis still holds the old one.
func with[K comparable, V any](old, added map[K]V) map[K]V {
	all := make(map[K]V, len(old)+len(added))
	maps.Copy(all, old)
	maps.Copy(all, added)
	return all
}

func (r Reader) checkRights(ctx context.Context, request Request, result Result) check.Findings {
	lacking := r.Client.Lacking(ctx, result.Plan, result.Analysis)
	if request.Partial && rbac.LacksAllWrites(result.Plan, request.Input.StateNamespace, lacking) {
		return check.Findings{check.MayOnlyRead()}
	}
	return check.Denied(lacking)
}
