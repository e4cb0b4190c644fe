package gitops

import (
	"cmp"
	"context"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

const fluxSources = "source.toolkit.fluxcd.io"

func sourceRef(reference map[string]any, holder *object.Object) object.Ref {
	return object.Ref{Group: fluxSources, Kind: object.String(reference, "kind"),
		Namespace: cmp.Or(object.String(reference, "namespace"), holder.GetNamespace()), Name: object.String(reference, "name")}
}

func (r Reader) withHelmRelease(ctx context.Context, manager Manager) (Manager, error) {
	spec := object.Map(manager.Live.Object, "spec")
	chart := object.Map(spec, "chart", "spec")
	name, version, reference := object.String(chart, "chart"), object.String(chart, "version"), object.Map(chart, "sourceRef")
	if chart == nil {
		reference = object.Map(spec, "chartRef")
	}
	ref := sourceRef(reference, manager.Live)
	manager.Source = describeChart(ref.String(), name, version)
	repository, err := r.find(ctx, ref)
	if repository == nil || (ref.Kind != "HelmRepository" && ref.Kind != "OCIRepository") {
		return manager, err
	}
	if history := object.Maps(manager.Live.Object, "status", "history"); len(history) > 0 && chart != nil {
		version = object.String(history[0], "chartVersion") // The spec may have a range.
	}
	address := object.String(repository.Object, "spec", "url")
	version = cmp.Or(version, object.String(repository.Object, "spec", "ref", "tag"), object.String(repository.Object, "spec", "ref", "semver"))
	manager.Source = describeChart(address, name, version)

	release := &config.Release{Name: releaseNameOf(manager), Namespace: cmp.Or(object.String(spec, "targetNamespace"), manager.Ref.Namespace)}
	from, fetchable := chartIn(address, name, version, object.Map(spec, "values"))
	for _, values := range object.Maps(spec, "valuesFrom") {
		from.ValuesFrom = append(from.ValuesFrom, config.ValuesFrom{
			Kind: object.String(values, "kind"), Name: object.String(values, "name"), Key: object.String(values, "valuesKey"),
			TargetPath: object.String(values, "targetPath"), Optional: object.Bool(values, "optional"),
		})
	}
	// Flux reads them beside the HelmRelease, and the installer beside the release.
	valuesAreBeside := len(from.ValuesFrom) == 0 || release.Namespace == manager.Ref.Namespace
	if fetchable && valuesAreBeside && len(object.Strings(chart, "valuesFiles"))+len(object.Maps(spec, "postRenderers")) == 0 {
		release.Sources, manager.Release = []config.Source{from}, release
	}
	return manager, nil
}

func releaseNameOf(manager Manager) string {
	spec := object.Map(manager.Live.Object, "spec")
	if target := object.String(spec, "targetNamespace"); target != "" {
		return cmp.Or(object.String(spec, "releaseName"), target+"-"+manager.Ref.Name)
	}
	return cmp.Or(object.String(spec, "releaseName"), manager.Ref.Name)
}
