package gather

import (
	"cmp"
	"context"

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
	upgrade := check.NewUpgrade(input)
	if !upgrade.MayDropValues() {
		return nil, nil
	}
	lookups := &chartLookups{client: r.Client, apis: s.apis, assumed: request.Assumed, forbidden: map[object.Ref]error{}}
	seen := lookups.cluster(ctx, s.version, request.Release.Name)
	seen.APIVersions, seen.HidesOwn = request.Release.Chart.APIVersions, true
	loaded, err := request.Chart.Render(ctx, seen)
	if failure := cmp.Or(lookups.failure, context.Cause(ctx)); failure != nil {
		return nil, failure
	} else if err != nil {
		return upgrade.ReplacedValues().Finished(request.SkipChecks), nil
	}
	return upgrade.InstallOnlyValues(loaded.Chart, request.With(loaded).Release.Objects(s.apis)).Finished(request.SkipChecks), nil
}
