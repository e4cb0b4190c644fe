package gather

import (
	"context"
	"errors"
	"slices"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// checkInstallOnlyValues finds the generated values that an upgrade would drop for no other reason than that it is no install.
// It tells that from a value that the user has set or switched off by rendering the same chart and values as an install.
func (r Reader) checkInstallOnlyValues(ctx context.Context, request Request, s stored, input facts.Input) (findings check.Findings, err error) {
	if request.Chart == nil || !request.Release.Chart.IsUpgrade {
		return nil, nil
	}
	charts := input.History.Charts
	keys := slices.DeleteFunc(input.ReplacedKeys(), func(key object.Key) bool {
		wasDrawn := len(charts) == 0 || isDrawn(&charts[0], key)
		return !wasDrawn || isDrawn(request.Release.Chart, key)
	})
	if len(keys) == 0 {
		return nil, nil
	}
	r.Report = func(apply.Event) {}
	request.as, request.rendering = anInstall, nil
	install, err := r.renderChart(ctx, request, s, false)
	if _, refuses := errors.AsType[check.Refusal](err); refuses {
		return nil, nil // No install has had these values, so they are the user's change.
	} else if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if isDrawn(install.Release.Chart, key) {
			findings = append(findings, check.InstallOnlyValue(key))
		}
	}
	return findings.Finished(request.SkipChecks), nil
}

func isDrawn(chart *object.Chart, key object.Key) bool {
	return chart.KeepsValueIn(key.Object) && generated.FieldsIn(chart)[key.LeafName()]
}
