package rollout

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// releaseHandEdits counts each key that --regenerate names as shipped with its live value, so that the new one replaces a hand edit too.
func releaseHandEdits(request Request, input *plan.Input) {
	if request.rendering == nil || len(request.rendering.regenerate) == 0 {
		return
	}
	previous := map[object.Ref]*object.Object{}
	maps.Copy(previous, input.History.Previous)
	for _, d := range input.Desired {
		for _, key := range object.KeysOf(input.Snapshot.Live[d.Ref]) {
			if slices.ContainsFunc(request.rendering.regenerate, func(entry string) bool {
				_, names := generated.Names(entry, d.Ref, key.Key)
				return names
			}) {
				previous[d.Ref] = cmp.Or(previous[d.Ref], d.Object).DeepCopy()
				object.Set(previous[d.Ref].Object, key.Value, key.Field, key.Key)
			}
		}
	}
	input.History.Previous = previous
}

// checkOlderValues finds the generated values that a rollback would take back. One that only undoes a failed run takes back none in use.
func (i *Installer) checkOlderValues(ctx context.Context, target Request, record *state.Record) (findings check.Findings, err error) {
	current := record.Revision(record.Current)
	if target.Release.Chart == nil || current == nil || current.Number == target.rollbackOf {
		return nil, nil
	}
	installed, err := state.Get[plan.Release](ctx, i.store(target), record.Name, current.Content)
	if errors.Is(err, state.ErrDamaged) || (err == nil && installed.Chart == nil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, place := range generated.Changed(target.Release.Chart, installed.Chart) {
		findings = append(findings, check.OlderValue(place))
	}
	return findings.Finished(target.Options.SkipChecks), nil
}
