package rollout

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// Preview is a plan and what the checks found. Making one stores nothing.
type Preview struct {
	Plan     *plan.Plan
	Findings check.Findings

	record  *state.Record
	records map[string]*state.Record
	journal state.Journal
	// unvalidated holds the objects whose dry-run a silent webhook stopped.
	unvalidated []*plan.Target
}

// Preview reads the cluster and plans a pass.
func (i *Installer) Preview(ctx context.Context, request Request) (*Preview, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	return i.survey(ctx, request)
}

func (i *Installer) survey(ctx context.Context, request Request) (*Preview, error) {
	s, input, err := i.read(ctx, request)
	if err != nil {
		return nil, err
	}
	s.Plan = plan.Build(input)
	if troubled, err := i.sound(ctx, s.Plan); err != nil {
		return nil, err
	} else if troubled {
		s.Plan = plan.Build(input)
	}
	s.Findings = check.Plan(s.Plan)
	if s.Plan.HasChanges() && !request.ReadOnly {
		s.Findings = append(s.Findings, check.Denied(i.Client.Lacking(ctx, s.Plan))...)
	}
	if s.Findings = s.Findings.Finished(request.Options.SkipChecks); !s.Findings.Has(check.Error) && deletesEarly(s.Plan) && len(s.Plan.Terminating) == 0 {
		var findings check.Findings
		findings, s.unvalidated, err = i.validate(ctx, s.Plan, s.Plan.Targets, false)
		s.Findings = append(s.Findings, findings...).Finished(request.Options.SkipChecks)
	}
	return s, err
}

// read gathers a plan's input.
func (i *Installer) read(ctx context.Context, request Request) (*Preview, plan.Input, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	input := plan.Input{Release: request.Release, Options: request.Options}
	base, err := i.basisFor(ctx, request)
	if err != nil {
		return nil, input, err
	}
	s, apis := &Preview{records: base.records}, base.apis
	for _, dependency := range request.assumed {
		apis = apis.WithCRDs(dependency.CRDs())
	}
	if s.record = s.records[request.Release.Name]; s.record == nil {
		s.record = state.NewRecord(request.Release.Name)
	}
	var collisions []error
	if input.Desired, collisions = plan.Resolve(request.Release, apis); len(collisions) > 0 {
		return nil, input, refuse("%v", errors.Join(collisions...))
	}
	for _, d := range input.Desired {
		i.Redactor.Learn(d.Object)
	}
	if input.History, err = i.history(ctx, request, s); err != nil {
		return nil, input, err
	}
	query := cluster.Query{
		Release: request.Release.Name, APIs: apis, Desired: input.Desired, Outlines: base.outlines,
		Inventory: s.record.Inventory, MayDelete: mayDelete(input), WillDelete: willDelete(input),
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		input.Snapshot, err = i.Client.Snapshot(groupCtx, query)
		return err
	})
	group.Go(func() (err error) {
		input.History.Previous, err = i.previous(groupCtx, request, s.record.Effective(), input.Desired, apis)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, input, err
	}
	input.Snapshot.Version, input.Snapshot.Time = base.version, time.Now()
	for _, live := range input.Snapshot.Live {
		i.Redactor.Learn(live)
	}
	assumeNamespaces(input.Snapshot, request.assumed)
	return s, input, nil
}

func mayDelete(input plan.Input) bool {
	history := input.History
	settled := history.Installed == plan.Digest(input.Desired) && !history.Unsettled && !input.Options.Force
	return !settled && input.Options.Mode != plan.Repair && (len(history.Inventory) > 0 || input.Options.Strategy == plan.Replacing)
}

func willDelete(input plan.Input) bool {
	dropped := maps.Clone(input.History.Inventory)
	for _, d := range input.Desired {
		delete(dropped, d.Ref)
	}
	return len(dropped) > 0 || input.Options.Strategy == plan.Replacing
}

func (i *Installer) store(request Request) *state.Store {
	return state.NewStore(i.Client, request.Options.StateNamespace, object.Manager(request.Release.Name))
}

func (i *Installer) history(ctx context.Context, request Request, s *Preview) (plan.History, error) {
	record, name := s.record, request.Release.Name
	history := plan.History{
		Inventory: maps.Clone(record.Inventory), TornDown: record.TornDown, UsedElsewhere: usedElsewhere(s.records, name),
		Unsettled: record.Version() != "" && record.Outcome.Status != state.Succeeded,
		Killed:    record.Outcome.Status == state.Running,
	}
	if current := record.Revision(record.Current); current != nil {
		history.Installed, history.InstalledRules = current.Digest, current.Rules
	}
	if record.Journal != nil {
		var err error
		if s.journal, err = state.Get[state.Journal](ctx, i.store(request), name, *record.Journal); err != nil {
			return history, err
		}
		history.Carried = s.journal.Carried
		for _, owed := range s.journal.Owed {
			history.Owed = append(history.Owed, owed.Ref)
		}
	}
	return history, nil
}

// previous returns the objects of a stored revision, which may be nil.
func (i *Installer) previous(ctx context.Context, request Request, revision *state.Revision, desired []plan.Desired, apis plan.APIs) (map[object.Ref]*object.Object, error) {
	if revision == nil {
		return nil, nil
	}
	release := request.Release
	if revision.Digest != plan.Digest(desired) {
		var err error
		if release, err = state.Get[plan.Release](ctx, i.store(request), request.Release.Name, revision.Content); errors.Is(err, state.ErrDamaged) {
			// Without it, every key that someone else owns counts as a hand edit, which loses nothing.
			i.Report(apply.Event{Kind: apply.Notice, Release: request.Release.Name, Text: "going on without the last revision: " + err.Error()})
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	objects := release.Objects(apis)
	for _, o := range objects {
		i.Redactor.Learn(o)
	}
	return objects, nil
}

// usedElsewhere maps what other releases use, the namespaces and kinds of their objects included, to a user's name.
func usedElsewhere(records map[string]*state.Record, release string) map[object.Ref]string {
	used := map[object.Ref]string{}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(records))) {
		if name == release {
			continue
		}
		for ref := range records[name].Inventory {
			used[ref], used[object.NewRef(object.Namespace, "", ref.Namespace)], used[object.NewRef(ref.GroupKind(), "", "")] = name, name, name
		}
	}
	return used
}
