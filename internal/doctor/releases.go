package doctor

import (
	"context"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

// WithNotApplied adds to statuses what a daemon cannot apply. A request for all releases also gets those that are only wanted.
func WithNotApplied(ctx context.Context, i *rollout.Installer, request gather.Request, statuses []*Status) ([]*Status, error) {
	var names []string
	for _, status := range statuses {
		names = append(names, status.Record.Name)
	}
	summaries, err := i.Reader().Summaries(ctx, request, names)
	for _, name := range slices.Sorted(maps.Keys(summaries)) {
		isForAll := request.Release.Name == "" && request.Release.Namespace == ""
		if isForAll && summaries[name].NotApplied != "" && !slices.Contains(names, name) {
			statuses = append(statuses, &Status{Record: state.NewRecord(name), Problems: []string{notInstalled}})
		}
	}
	for _, status := range statuses {
		status.addNotApplied(summaries[status.Record.Name].NotApplied)
	}
	return statuses, err
}

// IsWanted reports whether a daemon says that it cannot apply the request's release.
func IsWanted(ctx context.Context, reader gather.Reader, request gather.Request) bool {
	summaries, _ := reader.Summaries(ctx, request, []string{request.Release.Name})
	return summaries[request.Release.Name].NotApplied != ""
}

// examineReleases finds what only this installer's own state can tell.
func (x *examination) examineReleases(ctx context.Context) {
	namespace, names := x.request.StateNamespace, slices.Sorted(maps.Keys(x.records))
	summaries, err := x.Reader().Summaries(ctx, x.request, names)
	if err != nil {
		x.notChecked(cluster.ConfigMaps, err)
	}
	for _, name := range slices.Sorted(maps.Keys(summaries)) {
		if why := summaries[name].NotApplied; why != "" {
			x.findings = append(x.findings, check.NotAppliedByDaemon(namespace, name, why))
		}
	}
	for _, name := range names {
		rec := x.records[name]
		if rec.Outcome.Status == record.Failed && summaries[name].NotApplied == "" {
			x.findings = append(x.findings, check.LastRunFailed(state.RecordRef(namespace, name), name, rec.Outcome.Message))
		}
		for _, hook := range rec.Registered {
			if x.snapshot.HasLost(hook) && !x.unread[hook.Configuration.GroupKind()] {
				x.findings = append(x.findings, check.WebhookIsGone(name, hook))
			}
		}
	}
}
