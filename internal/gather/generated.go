package gather

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// withRegeneratedKeys returns the last revision with each key that --regenerate names at its live value, so that the new one replaces a hand edit too.
func withRegeneratedKeys(rendering *chartRendering, input facts.Input) map[object.Ref]*object.Object {
	if rendering == nil || len(rendering.regenerate) == 0 {
		return input.History.Previous
	}
	previous := map[object.Ref]*object.Object{}
	maps.Copy(previous, input.History.Previous)
	for _, d := range input.Desired {
		for _, key := range object.KeysOf(input.Snapshot.Live[d.Ref]) {
			if rendering.regenerates(key) {
				previous[d.Ref] = cmp.Or(previous[d.Ref], d.Object).DeepCopy()
				object.Set(previous[d.Ref].Object, key.Value, key.Field, key.Key)
			}
		}
	}
	return previous
}

func (c *chartRendering) regenerates(key object.Key) bool {
	return slices.ContainsFunc(c.regenerate, func(entry string) bool {
		_, names := generated.Names(entry, key.Object, key.Key)
		return names
	})
}

// regeneratedLeaves returns the live keys that --regenerate names, and the leaves that share a generated value with one.
func regeneratedLeaves(rendering *chartRendering, input facts.Input) generated.Fields {
	leaves := generated.Fields{}
	for _, d := range input.Desired {
		for _, key := range object.KeysOf(input.Snapshot.Live[d.Ref]) {
			if name := d.Ref.LeafName(key.LeafPath()); rendering.regenerates(key) {
				leaves[name] = true
				isElsewhere := func(value object.Generated) bool { return !slices.Contains(value.Fields, name) }
				maps.Copy(leaves, generated.Places(slices.DeleteFunc(slices.Clone(input.Release.Chart.Generated), isElsewhere)))
			}
		}
	}
	return leaves
}

// checkRegeneratedKeys finds the keys with a value that --regenerate renews, which the run does not write. Their copies would change without them.
func checkRegeneratedKeys(rendering *chartRendering, input facts.Input) (findings check.Findings) {
	if rendering == nil || len(rendering.regenerate) == 0 {
		return nil
	}
	renewed := regeneratedLeaves(rendering, input)
	for _, d := range input.Desired {
		for _, key := range object.KeysOf(input.Snapshot.Live[d.Ref]) {
			switch {
			case !renewed[d.Ref.LeafName(key.LeafPath())]:
			case d.Rules.Ignores(key):
				findings = append(findings, check.ValueInIgnoredKey(key))
			case d.Hook && !input.WritesHook(d):
				findings = append(findings, check.ValueInIdleHook(key))
			}
		}
	}
	return findings
}

// checkOlderValues finds the generated values that a rollback would take back. One that only undoes a failed run takes back none in use.
func (r Reader) checkOlderValues(ctx context.Context, target Request, rec *state.Record) (findings check.Findings, err error) {
	current := rec.Revision(rec.Current)
	if target.Release.Chart == nil || current == nil || current.Number == target.Revision {
		return nil, nil
	}
	installed, err := state.Get[record.Release](ctx, r.Store(target), rec.Name, current.Content)
	if errors.Is(err, state.ErrDamaged) || (err == nil && installed.Chart == nil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	byHand := generated.ChangedByHand(revisionOf(target.Release), revisionOf(installed))
	for _, place := range append(generated.Changed(target.Release.Chart, installed.Chart), byHand...) {
		findings = append(findings, check.OlderValue(place))
	}
	return findings.Finished(target.SkipChecks), nil
}

func revisionOf(release record.Release) generated.Revision {
	return generated.Revision{Chart: release.Chart, Objects: release.Objects(object.APIs{})}
}
