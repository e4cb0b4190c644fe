package gather

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// ForUninstall reads for an uninstall. Leaving are the releases that the same command uninstalls before this one.
// The input's only desired objects are the stored revision's delete hooks, and without hooks it has none.
func (r Reader) ForUninstall(ctx context.Context, request Request, leaving []string, hooks bool) (Result, error) {
	records, err := r.Store(request).Records(ctx)
	if err == nil {
		err = r.holdToBinding(ctx, request, records[request.Release.Name], ruleForUninstall)
	}
	if err == nil && hooks {
		request, err = r.withDeleteHooks(ctx, request, records[request.Release.Name])
	}
	if err != nil {
		return stopped(request, err)
	}
	r = r.sharing()
	s, err := r.readState(ctx, request)
	if err != nil {
		return Result{}, err
	}
	maps.DeleteFunc(s.records, func(name string, _ *state.Record) bool { return slices.Contains(leaving, name) })
	input, err := r.inputOf(ctx, request, s)
	if err != nil {
		return Result{}, err
	}
	input.History.Leaving = leaving
	input.History.Charts, _, err = r.storedCharts(ctx, request, s.record)
	if err != nil {
		return Result{}, err
	}
	input, err = r.withCluster(ctx, request, s, input)
	if err != nil {
		return Result{}, err
	}
	input, err = r.withAssumptions(ctx, request, s, input)
	if err != nil || !s.record.IsInstalled() {
		return s.result(request, input), err
	}
	return s.result(request, input), cmp.Or(s.refuseWhileNeeded(), s.refuseBlindUninstall(request.StateNamespace))
}

// withDeleteHooks takes nil for a release without a record. A revision that is damaged has no hooks.
func (r Reader) withDeleteHooks(ctx context.Context, request Request, rec *state.Record) (Request, error) {
	if rec == nil || rec.Effective() == nil {
		return request, nil
	}
	installed, err := state.Get[record.Release](ctx, r.Store(request), rec.Name, rec.Effective().Content)
	if errors.Is(err, state.ErrDamaged) {
		return request, nil
	}
	request.Release.Namespace = installed.Namespace
	request.Release.Documents = slices.DeleteFunc(installed.Documents, func(document object.Document) bool {
		return !object.IsHook(document.Object) || !object.RunsOn(document.Object, object.OnDelete)
	})
	return request, err
}

func (s stored) refuseWhileNeeded() error {
	for _, name := range slices.Sorted(maps.Keys(s.records)) {
		if slices.Contains(s.records[name].DependsOn, s.record.Name) {
			return check.Refuse("release %s depends on %s; uninstall it first", name, s.record.Name)
		}
	}
	return nil
}
