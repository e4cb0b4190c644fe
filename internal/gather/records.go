package gather

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// Records returns the records of all releases, by name.
func (r Reader) Records(ctx context.Context, request Request) ([]*state.Record, error) {
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	records, err := r.Store(request).Records(ctx)
	return slices.SortedFunc(maps.Values(records), func(a, b *state.Record) int {
		return strings.Compare(a.Name, b.Name)
	}), err
}

// RecordsIn returns the records of the releases in the request's namespace, or all if it names none.
func (r Reader) RecordsIn(ctx context.Context, request Request) (records []*state.Record, err error) {
	all, err := r.Records(ctx, request)
	for _, rec := range all {
		request.Release.Name = rec.Name
		if findings, err := r.checkBinding(ctx, request, rec, ruleForSource); err != nil {
			return nil, err
		} else if len(findings) == 0 {
			records = append(records, rec)
		}
	}
	return records, err
}

// Record returns the record of the request's release. It refuses if there is none, or if that is for another namespace.
func (r Reader) Record(ctx context.Context, request Request) (*state.Record, error) {
	records, err := r.Records(ctx, request)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, rec := range records {
		if rec.Name == request.Release.Name {
			return rec, r.holdToBinding(ctx, request, rec, ruleForSource)
		}
		names = append(names, rec.Name)
	}
	known := "it holds none; check --context and --state-namespace"
	if len(names) > 0 {
		known = "it holds " + strings.Join(names, ", ")
	}
	return nil, check.Refuse("namespace %s has no release %s: %s", request.StateNamespace, request.Release.Name, known)
}

// History is Record for those who need the list of revisions, and refuses if that is lost.
func (r Reader) History(ctx context.Context, request Request) (*state.Record, error) {
	rec, err := r.Record(ctx, request)
	if err == nil && rec.Damage.Revisions {
		return nil, check.Refuse("%s is damaged: %s; apply the release from its source, or restore the Secret",
			state.RecordRef(request.StateNamespace, rec.Name), rec.Damage.Unreadable())
	}
	return rec, err
}

// Stored returns the request with the content of one of the record's revisions, which may be nil.
func (r Reader) Stored(ctx context.Context, request Request, revision *record.Revision) (Request, error) {
	if revision == nil {
		return request, check.Refuse("release %s has no stored revision; give its source with -f", request.Release.Name)
	}
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	release, err := state.Get[record.Release](ctx, r.Store(request), request.Release.Name, revision.Content)
	if errors.Is(err, state.ErrDamaged) {
		return request, check.Refuse("revision %d: %v; apply the release from its source", revision.Number, err)
	}
	request.Release, request.Findings, request.Chart, request.rendering = release, nil, nil, nil
	request.Revision = revision.Number
	return request, err
}

// ClusterID returns the UID that names the cluster. Zero is the default timeout.
func (r Reader) ClusterID(ctx context.Context, timeout time.Duration) (string, error) {
	ctx, limit := cluster.LimitTime(ctx, timeout)
	defer limit.Stop()
	return r.Client.ID(ctx)
}

// Summaries returns those of all releases or, for a user who may not list them, of the named ones.
func (r Reader) Summaries(ctx context.Context, request Request, names []string) (map[string]state.Summary, error) {
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	return r.Store(request).Summaries(ctx, names)
}

// Unlisted returns the names of the installed releases that are not among some. It does without the right to read records.
func (r Reader) Unlisted(ctx context.Context, request Request, listed []string) (names []string, err error) {
	records, err := r.sharing().Records(ctx, request)
	for _, rec := range records {
		if rec.IsInstalled() {
			names = append(names, rec.Name)
		}
	}
	if cluster.LacksRight(err) {
		var summaries map[string]state.Summary
		summaries, err = r.Summaries(ctx, request, nil)
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(summaries)), func(name string) bool { return !summaries[name].Installed })
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) }), err
}
