package gather

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// checkInstallOnlyValues finds the generated values that an upgrade would drop for no other reason than that it is no first install.
// It tells that from a value that the user has set or switched off by rendering the same chart and values as a first install.
func (r Reader) checkInstallOnlyValues(ctx context.Context, request Request, s stored, input facts.Input) (findings check.Findings, err error) {
	if request.Chart == nil || !request.Release.Chart.IsUpgrade {
		return nil, nil
	}
	wasDrawn := func(key object.Key) bool {
		return len(input.History.Charts) == 0 || isDrawn(&input.History.Charts[0], key)
	}
	keys := slices.DeleteFunc(input.ReplacedKeys(), func(key object.Key) bool {
		wasGiven := !wasDrawn(key) && key.IsIn(input.History.Previous[key.Object])
		return wasGiven || isDrawn(request.Release.Chart, key) || isMadeOfLiveValues(input, key)
	})
	if len(keys) == 0 {
		return nil, nil
	}
	first, err := r.renderAsFirstInstall(ctx, request, s, input)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if first == nil && wasDrawn(key) {
			findings = append(findings, check.ReplacedValue(key))
		} else if first != nil && isDrawn(first, key) {
			findings = append(findings, check.InstallOnlyValue(key))
		}
	}
	return findings.Finished(request.SkipChecks), nil
}

func isDrawn(chart *object.Chart, key object.Key) bool {
	return chart.KeepsValueIn(key.Object) && generated.FieldsIn(chart)[key.LeafName()]
}

// isMadeOfLiveValues reports whether a key gets a value from a chart that reads its own Secrets back, as for a URL with the password in it.
func isMadeOfLiveValues(input facts.Input, key object.Key) bool {
	isFilled := func(d facts.Desired) bool {
		return d.Ref == key.Object && object.String(d.Object.Object, key.Field, key.Key) != ""
	}
	isReadBack := func(d facts.Desired) bool { return d.Ref.HasKeys() && input.Release.Chart.LooksUp(d.Ref) }
	return slices.ContainsFunc(input.Desired, isFilled) && slices.ContainsFunc(input.Desired, isReadBack)
}

// renderAsFirstInstall hides the release's objects from the chart. It returns nil if the chart does not render so.
func (r Reader) renderAsFirstInstall(ctx context.Context, request Request, s stored, input facts.Input) (*object.Chart, error) {
	lookups := &chartLookups{client: r.Client, apis: s.apis, assumed: request.Assumed, forbidden: map[object.Ref]error{}}
	loaded, err := request.Chart.Render(ctx, chart.Cluster{
		Version: s.version, APIVersions: request.Release.Chart.APIVersions, Now: time.Now(),
		Lookup: func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			found, err := lookups.lookup(ctx, schema.FromAPIVersionAndKind(apiVersion, kind), namespace, name)
			if live := (&object.Object{Object: found}); input.HasWritten(live) && !slices.Contains(request.Chart.ValuesFrom(), object.RefOf(live)) {
				return map[string]any{}, nil
			}
			return found, err
		},
	})
	if failure := errors.Join(lookups.failure, context.Cause(ctx)); failure != nil || err != nil {
		return nil, failure
	}
	return loaded.Chart, nil
}
