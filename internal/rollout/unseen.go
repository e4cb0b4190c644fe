package rollout

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// A review goes on without what its user may not read, and says so.

// unseenValues means that a chart's values are in an object which the user may not read.
type unseenValues struct{ error }

// noteUnseen completes the input of a review from what could be read.
func noteUnseen(input *plan.Input, preview *Preview) {
	plan.AssumeUnseen(input)
	if rendering := preview.request.rendering; rendering != nil {
		for _, ref := range object.SortedRefs(rendering.unseen) {
			if _, exists := input.Snapshot.Namespaces[ref.Namespace]; !input.Snapshot.Unseen[ref] && (exists || ref.Namespace == "") {
				input.Snapshot.Gaps = append(input.Snapshot.Gaps, "the chart looks up "+ref.String()+", which this user may not read")
			}
		}
	}
	// Without its namespace there is no record to miss.
	if _, exists := input.Snapshot.Namespaces[input.Options.StateNamespace]; preview.recordsRefused == nil || !exists {
		return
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
		input.Desired, _ = plan.Resolve(input.Release, input.Snapshot.APIs)
	}
	input.History = plan.GuessHistory(*input)
}

// noteUnseenHelm tells a Helm release without a record from one whose record the user may not read.
func (i *Installer) noteUnseenHelm(ctx context.Context, input *plan.Input, record *state.Record) {
	isHelms := func(d plan.Desired) bool {
		live := input.Snapshot.Live[d.Ref]
		return live != nil && object.HelmReleaseOf(live) == input.Release.HelmName()
	}
	if input.Release.Chart == nil || record.Current != 0 || len(input.Helm.Records) > 0 || !slices.ContainsFunc(input.Desired, isHelms) {
		return
	}
	if _, err := i.Client.ListMetadata(ctx, cluster.Secrets, input.Release.Namespace, "owner=helm"); cluster.LacksRight(err) {
		input.Snapshot.Gaps = append(input.Snapshot.Gaps, "Helm's record of the release, with its values and objects, is unknown: "+err.Error())
	}
}

// readRecordsOrSummary stands in for records that a review may not read with the revision from the release's summary.
func readRecordsOrSummary(ctx context.Context, store *state.Store, request Request, preview *Preview) (err error) {
	if preview.records, err = store.Records(ctx); !request.Reviews || !cluster.LacksRight(err) {
		return err
	}
	record := store.Summarised(ctx, request.Release.Name)
	preview.records, preview.recordsRefused = map[string]*state.Record{record.Name: record}, err
	return nil
}
