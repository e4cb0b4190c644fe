package gather

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/state"
)

// A partial request goes on without what its user may not read, and says so.

// forbiddenValues means that a chart's values are in an object which the user may not read.
type forbiddenValues struct{ error }

// withForbidden completes the input from what could be read.
func withForbidden(input facts.Input, rendering *chartRendering, s stored) facts.Input {
	input.Snapshot = facts.AssumeForbidden(input)
	if rendering != nil {
		for _, ref := range object.SortedRefs(rendering.forbidden) {
			if _, exists := input.Snapshot.Namespaces[ref.Namespace]; !input.Snapshot.Forbidden[ref] && (exists || ref.Namespace == "") {
				input.Snapshot.Gaps = append(input.Snapshot.Gaps, "the chart looks up "+ref.String()+", which this user may not read")
			}
		}
	}
	// Without its namespace there is no record to miss.
	if _, exists := input.Snapshot.Namespaces[input.StateNamespace]; s.forbidden == nil || !exists {
		return input
	}
	if chart := input.Release.Chart; chart != nil {
		fields := generated.FieldsIn(chart)
		input.Release.Documents = slices.Clone(input.Release.Documents)
		for n, document := range input.Release.Documents {
			for ref, live := range input.Snapshot.Live {
				if own := object.RefOf(document.Object); ref.GroupKind() == own.GroupKind() && ref.Name == own.Name {
					input.Release.Documents[n].Object = fields.AsIn(document.Object, live)
				}
			}
		}
		input.Desired, _ = facts.Resolve(input.Release, input.Snapshot.APIs)
	}
	input.History = facts.GuessHistory(input)
	return input
}

// helmGap tells a Helm release without a record from one whose record the user may not read.
func (r Reader) helmGap(ctx context.Context, input facts.Input, record *state.Record) []string {
	isHelms := func(d facts.Desired) bool {
		live := input.Snapshot.Live[d.Ref]
		return live != nil && object.HelmReleaseOf(live) == input.Release.HelmName()
	}
	if input.Release.Chart == nil || record.Current != 0 || len(input.Helm.Records) > 0 || !slices.ContainsFunc(input.Desired, isHelms) {
		return nil
	}
	if _, err := r.Client.ListMetadata(ctx, cluster.Secrets, input.Release.Namespace, "owner=helm"); cluster.LacksRight(err) {
		return []string{"Helm's record of the release, with its values and objects, is unknown: " + err.Error()}
	}
	return nil
}

// recordsOrSummary stands in for records that a partial request may not read with the release's summary. Forbidden is the refusal then.
func recordsOrSummary(ctx context.Context, store *state.Store, request Request) (records map[string]*state.Record, forbidden, err error) {
	records, err = store.Records(ctx)
	if !request.Partial || !cluster.LacksRight(err) {
		return records, nil, err
	}
	summary := store.Summarised(ctx, request.Release.Name)
	return map[string]*state.Record{summary.Name: summary}, err, nil
}
