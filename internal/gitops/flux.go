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
	repository, err := r.find(ctx, ref)
	if repository == nil || (ref.Kind != "HelmRepository" && ref.Kind != "OCIRepository") {
		repository = &object.Object{}
	}
	if history := object.Maps(manager.Live.Object, "status", "history"); len(history) > 0 && chart != nil {
		version = object.String(history[0], "chartVersion") // The spec may have a range.
	}
	address := object.String(repository.Object, "spec", "url")
	version = cmp.Or(version, object.String(repository.Object, "spec", "ref", "tag"), object.String(repository.Object, "spec", "ref", "semver"))
	manager.Source = describeChart(cmp.Or(address, ref.String()), name, version)

	from := chartIn(address, name, version, object.Map(spec, "values"))
	from.SkipCRDs = object.Bool(spec, "install", "skipCRDs") || object.String(spec, "install", "crds") == "Skip"
	if login := object.String(repository.Object, "spec", "secretRef", "name"); login != "" {
		from.PullSecret = ref.Namespace + "/" + login
	}
	for _, values := range object.Maps(spec, "valuesFrom") {
		from.ValuesFrom = append(from.ValuesFrom, config.ValuesFrom{
			Kind: object.String(values, "kind"), Name: object.String(values, "name"), Key: object.String(values, "valuesKey"),
			TargetPath: object.String(values, "targetPath"), Optional: object.Bool(values, "optional"),
		})
	}
	manager.Release = &config.Release{
		Name: releaseNameOf(manager), Namespace: cmp.Or(object.String(spec, "targetNamespace"), manager.Ref.Namespace),
		Sources: []config.Source{from}, Patches: patchesOf(spec),
	}
	// Flux reads them beside the HelmRelease, and the installer beside the release.
	valuesAreBeside := len(from.ValuesFrom) == 0 || manager.Release.Namespace == manager.Ref.Namespace
	manager.IsWhole = from.Ref != "" && valuesAreBeside && len(object.Strings(chart, "valuesFiles"))+len(object.Maps(spec, "postRenderers")) == 0
	return manager, err
}

func patchesOf(spec map[string]any) (patches []config.Patch) {
	for _, renderer := range object.Maps(spec, "postRenderers") {
		for _, entry := range object.Maps(renderer, "kustomize", "patches") {
			patch := config.Patch{Patch: object.String(entry, "patch")}
			if text := func(key string) string { return object.String(entry, "target", key) }; entry["target"] != nil {
				patch.Target = &config.Target{
					Group: text("group"), Version: text("version"), Kind: text("kind"), Name: text("name"), Namespace: text("namespace"),
					AnnotationSelector: text("annotationSelector"), LabelSelector: text("labelSelector"),
				}
			}
			patches = append(patches, patch)
		}
	}
	return patches
}

func releaseNameOf(manager Manager) string {
	spec := object.Map(manager.Live.Object, "spec")
	// Flux shortens a long name.
	if history := object.Maps(manager.Live.Object, "status", "history"); len(history) > 0 && object.String(history[0], "name") != "" {
		return object.String(history[0], "name")
	} else if target := object.String(spec, "targetNamespace"); target != "" {
		return cmp.Or(object.String(spec, "releaseName"), target+"-"+manager.Ref.Name)
	}
	return cmp.Or(object.String(spec, "releaseName"), manager.Ref.Name)
}
