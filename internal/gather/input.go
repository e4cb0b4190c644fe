package gather

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// inputOf returns all of a planner's input that needs no object of the release to be read.
func (r Reader) inputOf(ctx context.Context, request Request, s stored) (input facts.Input, err error) {
	desired, collisions := facts.Resolve(request.Release, s.apis)
	if len(collisions) > 0 {
		return input, check.Refuse("%v", errors.Join(collisions...))
	}
	desired, err = r.withoutRefusedNulls(ctx, request.Release, desired)
	if err != nil {
		return input, err
	}
	request.Release.Teach(r.Redactor)
	r.Redactor.LearnNames(request.Release.Name, request.Release.Namespace)
	for _, d := range desired {
		r.Redactor.Learn(d.Object)
		r.Redactor.LearnNames(d.Ref.Namespace, d.Ref.Name)
	}
	return facts.Input{
		Release: request.Release, Desired: desired, History: s.history(),
		StateNamespace: request.StateNamespace, MaxObjectSize: request.MaxObjectSize,
	}, nil
}

// withCluster adds the snapshot, and the objects of the last revision.
func (r Reader) withCluster(ctx context.Context, request Request, s stored, input facts.Input) (facts.Input, error) {
	query := cluster.Query{
		Release: request.Release.Name, APIs: s.apis, Desired: input.Desired, Inventory: input.History.Inventory,
		Watched: slices.Concat(input.History.Registered, input.History.Answered), Partial: request.Partial, StateNamespace: request.StateNamespace,
	}
	var chart *object.Chart
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		input.Snapshot, err = r.Client.Snapshot(groupCtx, query)
		return err
	})
	group.Go(func() (err error) {
		input.History.Previous, chart, err = r.previous(groupCtx, request, s.record, query)
		return err
	})
	group.Go(func() (err error) {
		input.History.Tried, input.History.TriedCharts, err = r.tried(groupCtx, request, s)
		return err
	})
	if err := group.Wait(); err != nil {
		return input, err
	}
	input.History.SecretsTraced = input.History.Previous != nil && (chart == nil || chart.Secrets.AreTraced())
	if chart != nil {
		input.History.Charts = append(input.History.Charts, *chart)
	}
	input.History.Previous = withRegeneratedKeys(request.rendering, input)
	input.History.Unsettled = input.History.Unsettled || s.record.Damage.Content
	input.Snapshot.Version, input.Snapshot.Time = s.version, time.Now()
	for _, live := range input.Snapshot.Live {
		r.Redactor.Learn(live)
	}
	return input, nil
}

// previous returns the objects of the record's effective revision, if it has one, and what that keeps of a chart.
func (r Reader) previous(
	ctx context.Context, request Request, rec *state.Record, query cluster.Query,
) (objects map[object.Ref]*object.Object, chart *object.Chart, err error) {
	revision, release, store := rec.Effective(), request.Release, r.Store(request)
	if revision == nil {
		return nil, nil, nil
	}
	if revision.Digest != facts.Digest(query.Desired) {
		release, err = state.Get[record.Release](ctx, store, query.Release, revision.Content)
	} else if _, err = store.Packed(ctx, query.Release, revision.Content); errors.Is(err, state.ErrDamaged) {
		// Only an apply of the same content can store it again, for status and rollback.
		rec.Damage.Content, err = true, nil
	}
	if errors.Is(err, state.ErrDamaged) {
		// Without it, every key that someone else owns counts as a hand edit, which loses nothing.
		text := "going on without the last revision: " + err.Error()
		r.Report(apply.Event{Kind: apply.Notice, Release: query.Release, Text: text})
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	release.Teach(r.Redactor)
	objects = release.Objects(query.APIs)
	for _, o := range objects {
		r.Redactor.Learn(o)
	}
	return objects, release.Chart, nil
}

// tried returns the objects and charts of the revisions after the current one. The objects are nil if one cannot be read.
func (r Reader) tried(ctx context.Context, request Request, s stored) (objects map[object.Ref][]*object.Object, charts []object.Chart, err error) {
	objects = map[object.Ref][]*object.Object{}
	isWhole := true
	for _, revision := range s.record.Revisions {
		if revision.Number <= s.record.Current {
			continue
		}
		release, err := state.Get[record.Release](ctx, r.Store(request), s.record.Name, revision.Content)
		if errors.Is(err, state.ErrDamaged) {
			isWhole = false
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if release.Teach(r.Redactor); release.Chart != nil {
			charts = append(charts, *release.Chart)
		}
		for ref, o := range release.Objects(s.apis) {
			r.Redactor.Learn(o)
			objects[ref] = append(objects[ref], o)
		}
	}
	if !isWhole {
		objects = nil
	}
	return objects, charts, nil
}

// withAssumptions fills in what the user may not read, and what dependencies will bring.
func (r Reader) withAssumptions(ctx context.Context, request Request, s stored, input facts.Input) (facts.Input, error) {
	if s.forbidden != nil && len(input.Snapshot.Live) == 0 && len(input.Snapshot.Forbidden) >= len(input.Desired) {
		return input, s.forbidden // A user who sees nothing at all has the wrong credentials.
	}
	if request.Partial {
		input = withForbidden(input, request.rendering, s)
		input.Snapshot.Gaps = append(input.Snapshot.Gaps, r.helmGap(ctx, input, s.record)...)
	}
	input.Snapshot = withDependencies(input.Snapshot, request.Assumed)
	return input, nil
}

// withDependencies adds their Services, and the namespaces that they ship or have objects in.
func withDependencies(snapshot facts.Snapshot, dependencies []record.Release) facts.Snapshot {
	snapshot.Coming = map[object.Ref]bool{}
	for _, dependency := range dependencies {
		for ref := range dependency.Objects(snapshot.APIs) {
			name := ref.Namespace
			if ref.Is(object.Namespace) {
				name = ref.Name
			} else if ref.Is(object.Service) {
				snapshot.Coming[ref] = true
			}
			if _, exists := snapshot.Namespaces[name]; !exists && name != "" {
				snapshot.Namespaces[name] = labels.Set{corev1.LabelMetadataName: name}
			}
		}
	}
	return snapshot
}
