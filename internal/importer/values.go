package importer

import (
	"context"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
)

// takeValues parts a release's values by whether they show in a Secret, and notes its objects. The chart may be nil.
func (r *Release) takeValues(ctx context.Context, c *chart.Source, seen chart.Cluster, apis object.APIs) {
	var installed []object.Document
	var values map[string]any
	if r.helm != nil {
		values = r.helm.Values
		installed, _ = render.AsHelmInstalled(r.HelmName, r.helm) // The plan at the end shows what that lacks.
	} else {
		values, r.objects = r.manager.Given.Values, r.manager.Listed()
		if !r.manager.Given.Whole {
			r.Lacks = strings.TrimPrefix(r.Lacks+", and the Application's valueFiles and fileParameters", ", and ")
		}
	}
	secrets, rendered := c.SecretsAmong(ctx, values, installed, seen)
	if r.keepsValuesFrom() {
		values = r.fluxValues()
	} else if r.manager != nil && slices.ContainsFunc(r.manager.Release.Sources[0].ValuesFrom, isSecret) {
		// Whatever the HelmRelease does not spell out may have come from that Secret.
		spelt := object.LeafTexts(&object.Object{Object: r.fluxValues()})
		for path, text := range object.LeafTexts(&object.Object{Object: values}) {
			if spelt[path] != text {
				secrets = append(secrets, text)
			}
		}
	}
	r.plain, r.secret = chart.SplitValues(values, secrets)
	placed := record.Release{Namespace: r.Namespace, Documents: slices.Concat(installed, rendered)}
	r.objects = append(r.objects, object.SortedRefs(placed.Objects(apis))...)
}

func isSecret(from config.ValuesFrom) bool { return from.Kind == object.Secret.Kind }

// keepsValuesFrom reports whether a HelmRelease reads values from objects that the installer would find too.
func (r *Release) keepsValuesFrom() bool {
	return r.manager != nil && len(r.manager.Release.Sources[0].ValuesFrom) > 0 && r.manager.Ref.Namespace == r.Namespace
}

func (r *Release) fluxValues() map[string]any {
	return object.Map(r.manager.Live.Object, "spec", "values")
}
