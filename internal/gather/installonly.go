package gather

import (
	"cmp"
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// checkInstallOnlyValues finds the generated values that a run would drop for no other reason than that it is no first install.
// It tells that from a value that the user has set or switched off by rendering the same chart and values as a first install.
func (r Reader) checkInstallOnlyValues(ctx context.Context, request Request, s stored, input facts.Input) (check.Findings, error) {
	if request.Chart == nil || (!request.Release.Chart.IsUpgrade && len(request.Release.Chart.Lookups) == 0) {
		return nil, nil
	}
	replaced, gaps := replacedLeaves(input), gapsOf(input)
	if len(replaced)+len(gaps) == 0 {
		return nil, nil
	}
	lookups := &chartLookups{client: r.Client, apis: s.apis, assumed: request.Assumed, forbidden: map[object.Ref]error{}}
	seen := lookups.cluster(ctx, s.version, request.Release.Name)
	seen.APIVersions, seen.AsFirstInstall = request.Release.Chart.APIVersions, map[object.Ref]bool{}
	for _, d := range input.Desired {
		seen.AsFirstInstall[d.Ref] = !d.Implied
	}
	var err error
	if seen.Stored, seen.Shipped, err = r.storedCharts(ctx, request, s.record); err != nil {
		return nil, err
	}
	first, err := request.Chart.Render(ctx, seen)
	if failure := cmp.Or(lookups.failure, context.Cause(ctx)); failure != nil {
		return nil, failure
	} else if err == nil {
		install := newFirstInstall(first, request.With(first).Release.Objects(s.apis))
		return append(install.wouldKeep(replaced, input.Release.Chart), install.wouldFill(gaps, input.Release.Chart)...).Finished(request.SkipChecks), nil
	}
	return mayBeInstallOnly(input, replaced, gaps).Finished(request.SkipChecks), nil
}

// replacedLeaf is one of a live object that a run removes or gives another text.
type replacedLeaf struct {
	object.Leaf
	ref   object.Ref
	isKey bool
	// next is the object after the run.
	next *object.Object
}

func (l replacedLeaf) name() string { return l.ref.LeafName(l.Path) }

// replacedLeaves leaves out those of which the last revision shows that they hold nothing generated.
func replacedLeaves(input facts.Input) (replaced []replacedLeaf) {
	history, values := input.History, slices.Clone(input.Release.Chart.Generated)
	for _, chart := range history.Charts {
		values = append(values, object.Generated{Fields: chart.GeneratedFields}) // A value names only the first of its leaves in a list.
	}
	isUnknown, places := len(history.Charts) == 0, generated.Places(values)
	for _, d := range input.Desired {
		live := input.Snapshot.Live[d.Ref]
		if live == nil || !isWrittenAgain(input, d) || (!isUnknown && !places.HasLeafOf(d.Ref) && !changesKeys(live, d.Object)) {
			continue
		}
		next, keys := input.AfterRun(d), map[string]bool{}
		for _, key := range object.KeysOf(live) {
			keys[key.LeafPath()] = isUnknown || history.Charts[0].KeepsValueIn(d.Ref) || !key.IsIn(history.Previous[d.Ref])
		}
		after := object.LeafTexts(next)
		for _, leaf := range object.Leaves(live) {
			if leaf.Text != "" && leaf.Text != after[leaf.Path] && (isUnknown || keys[leaf.Path] || places[d.Ref.LeafName(leaf.Path)]) {
				replaced = append(replaced, replacedLeaf{Leaf: leaf, ref: d.Ref, isKey: keys[leaf.Path], next: next})
			}
		}
	}
	return replaced
}

// isWrittenAgain leaves out the kinds that hold no generated value, and hooks that keep none.
func isWrittenAgain(input facts.Input, d facts.Desired) bool {
	if d.Hook {
		return d.Ref.HasKeys() && input.WritesHook(d)
	}
	return !d.Ref.Is(object.Namespace, object.CRD)
}

func changesKeys(live, shipped *object.Object) bool {
	return slices.ContainsFunc(object.KeysOf(live), func(key object.Key) bool { return !key.IsIn(shipped) })
}

// mayBeInstallOnly is for a chart that does not render as a first install. Without a revision, any key may have been drawn.
func mayBeInstallOnly(input facts.Input, replaced []replacedLeaf, gaps []gap) (findings check.Findings) {
	chart := input.Release.Chart
	drawn := generated.FieldsIn(chart)
	unasked := generated.Places(slices.DeleteFunc(slices.Clone(chart.Generated), func(value object.Generated) bool { return value.Call != "" }))
	for _, leaf := range replaced {
		if unasked[leaf.name()] || (len(input.History.Charts) == 0 && leaf.isKey && !drawn[leaf.name()]) {
			findings = append(findings, check.ReplacedValue(leaf.ref, leaf.Path))
		}
	}
	for _, g := range gaps {
		for _, key := range g.formerKeys(input) {
			if unasked[key.Object.LeafName(key.LeafPath())] && g.lacks(key) && !key.IsIn(g.Object) {
				key.Object = g.Ref
				findings = append(findings, check.UnfilledKey(key))
			}
		}
	}
	return findings
}
