package rollout

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

func (i *Installer) store(request Request) *state.Store {
	return state.NewStore(i.Client, request.Options.StateNamespace, object.Manager(request.Release.Name))
}

// read gathers what every plan needs. Preflight reads the rest as the planner asks for it.
func (i *Installer) read(ctx context.Context, request Request) (*Preview, plan.Input, error) {
	if i = i.sharing(); request.ByDaemon {
		i.Redactor = i.Redactor.NextPass(request.Release.Name)
	}
	// Objects are read after the record, so that an unchanged record vouches for them once the lock is held.
	preview, apis, version, err := i.readRecords(ctx, request)
	if err == nil && !request.uninstalls {
		err = i.holdToBinding(ctx, request, preview.record)
	}
	if err == nil {
		request, err = i.renderChart(ctx, request, preview.record, apis, version)
	}
	input := plan.Input{Release: request.Release, Options: request.Options}
	if err != nil {
		return nil, input, err
	}
	var collisions []error
	if input.Desired, collisions = plan.Resolve(request.Release, apis); len(collisions) > 0 {
		return nil, input, refuse("%v", errors.Join(collisions...))
	}
	if err := i.dropRefusedNulls(ctx, input); err != nil {
		return nil, input, err
	}
	request.Release.Teach(i.Redactor)
	for _, d := range input.Desired {
		i.Redactor.Learn(d.Object)
	}
	if input.History, preview.request = historyOf(preview), request; request.rendering != nil && !request.repairs {
		inheritFromHelm(&input, request.rendering)
	}
	if !request.uninstalls && (preview.record.Rebuilt || len(preview.opaqueOthers()) > 0) {
		withholdDropped(input)
	}
	input.History.Leaving = request.Leaving
	query := cluster.Query{
		Release: request.Release.Name, APIs: apis, Desired: input.Desired,
		Inventory: input.History.Inventory,
		Partial:   request.Reviews, StateNamespace: request.Options.StateNamespace,
	}
	var chart *object.Chart
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		input.Snapshot, err = i.Client.Snapshot(groupCtx, query)
		return err
	})
	group.Go(func() (err error) {
		input.History.Previous, chart, err = i.previous(groupCtx, request, preview.record, query)
		return err
	})
	if request.uninstalls {
		group.Go(func() (err error) {
			input.History.Charts, _, err = i.storedCharts(groupCtx, request, preview.record)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, input, err
	}
	if input.History.SecretsTraced = input.History.Previous != nil && (chart == nil || chart.Secrets.AreTraced()); chart != nil {
		input.History.Charts = append(input.History.Charts, *chart)
	}
	releaseHandEdits(request, &input)
	if !request.repairs && !request.uninstalls {
		if err := i.inheritArrivals(ctx, request, preview.records, &input); err != nil {
			return nil, input, err
		}
	}
	input.History.Unsettled = input.History.Unsettled || preview.record.Damage.Content
	input.Snapshot.Version, input.Snapshot.Time = version, time.Now()
	for _, live := range input.Snapshot.Live {
		i.Redactor.Learn(live)
	}
	if preview.recordsRefused != nil && len(input.Snapshot.Live) == 0 && len(input.Snapshot.Unseen) >= len(input.Desired) {
		return nil, input, preview.recordsRefused // A user who sees nothing at all has the wrong credentials.
	}
	if request.Reviews {
		noteUnseen(&input, preview)
		i.noteUnseenHelm(ctx, &input, preview.record)
	}
	assumeNamespaces(input.Snapshot, request.assumed)
	return preview, input, nil
}

// readRecords reads what needs only the release's name.
func (i *Installer) readRecords(
	ctx context.Context, request Request,
) (preview *Preview, apis plan.APIs, version string, err error) {
	preview, name, store := &Preview{}, request.Release.Name, i.store(request)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		apis, err = i.Client.Discover(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		version, err = i.Client.Version(groupCtx)
		return err
	})
	group.Go(func() error {
		return readRecordsOrSummary(groupCtx, store, request, preview)
	})
	if err := group.Wait(); err != nil {
		return nil, apis, "", err
	}
	for _, dependency := range request.assumed {
		apis = apis.WithCRDs(dependency.CRDs())
	}
	preview.records = maps.Clone(preview.records)
	maps.DeleteFunc(preview.records, func(other string, _ *state.Record) bool { return slices.Contains(request.Leaving, other) })
	if preview.record = preview.records[name]; preview.record == nil {
		preview.record = state.NewRecord(name)
	}
	for _, record := range preview.records {
		newest, err := salvage(ctx, store, record, apis)
		if err != nil {
			return nil, apis, "", err
		} else if record == preview.record && record.Damage.Revisions {
			preview.salvaged = newest
		}
	}
	preview.journal, err = store.Journal(ctx, preview.record)
	preview.record.Rebuilt = preview.record.Rebuilt || preview.record.Damage.Unreadable() != ""
	return preview, apis, version, err
}

func historyOf(preview *Preview) plan.History {
	record := preview.record
	history := plan.History{
		Inventory: maps.Clone(record.Inventory), TornDown: record.TornDown, Carried: preview.journal.Carried,
		UsedElsewhere:  usedElsewhere(preview.records, record.Name),
		Unsettled:      record.Rebuilt || (record.Version() != "" && record.Outcome.Status != state.Succeeded),
		Killed:         record.Outcome.Status == state.Running,
		UninstallBegun: record.UninstallBegun || record.Outcome.Status == state.Uninstalling,
		// Losing a record is no reason to replace what runs.
		Installed: preview.salvaged, Attempted: preview.salvaged, Hooks: record.Hooks, Proofs: record.Proofs,
	}
	if latest := record.Latest(); latest != nil {
		history.Attempted = latest.Digest
	}
	if current := record.Revision(record.Current); current != nil {
		history.Installed, history.InstalledRules = current.Digest, current.Rules
	}
	for _, entry := range preview.journal.Unchecked {
		history.Unchecked = append(history.Unchecked, entry.Ref)
	}
	for _, configuration := range preview.journal.Unproven {
		history.Unproven = append(history.Unproven, object.RefOf(configuration))
	}
	return history
}

// previous returns the objects of the record's effective revision, if it has one, and what that keeps of a chart.
func (i *Installer) previous(
	ctx context.Context, request Request, record *state.Record, query cluster.Query,
) (objects map[object.Ref]*object.Object, chart *object.Chart, err error) {
	revision, release, store := record.Effective(), request.Release, i.store(request)
	if revision == nil {
		return nil, nil, nil
	}
	if revision.Digest != plan.Digest(query.Desired) {
		release, err = state.Get[plan.Release](ctx, store, query.Release, revision.Content)
	} else if _, err = store.Packed(ctx, query.Release, revision.Content); errors.Is(err, state.ErrDamaged) {
		// Only an apply of the same content can store it again, for status and rollback.
		record.Damage.Content, err = true, nil
	}
	if errors.Is(err, state.ErrDamaged) {
		// Without it, every key that someone else owns counts as a hand edit, which loses nothing.
		text := "going on without the last revision: " + err.Error()
		i.Report(apply.Event{Kind: apply.Notice, Release: query.Release, Text: text})
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	release.Teach(i.Redactor)
	objects = release.Objects(query.APIs)
	for _, o := range objects {
		i.Redactor.Learn(o)
	}
	return objects, release.Chart, nil
}

// usedElsewhere maps what other releases use, the namespaces and kinds of their objects included, to a user's name.
func usedElsewhere(records map[string]*state.Record, release string) map[object.Ref]string {
	used := map[object.Ref]string{}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(records))) {
		if name == release {
			continue
		}
		for ref := range records[name].Inventory {
			namespace, kind := object.NewRef(object.Namespace, "", ref.Namespace), object.NewRef(ref.GroupKind(), "", "")
			used[ref], used[namespace], used[kind] = name, name, name
		}
	}
	return used
}
