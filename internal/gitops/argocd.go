package gitops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

func withApplication(manager Manager) Manager {
	spec, status := object.Map(manager.Live.Object, "spec"), object.Map(manager.Live.Object, "status", "sync")
	sources, revisions := object.Maps(spec, "sources"), object.Strings(status, "revisions")
	if len(sources) == 0 {
		sources, revisions = []map[string]any{object.Map(spec, "source")}, []string{object.String(status, "revision")}
	}
	at := slices.IndexFunc(sources, func(from map[string]any) bool { return object.String(from, "chart") != "" })
	if at < 0 {
		from := sources[0]
		manager.Source = fmt.Sprintf("the folder %s of %s at %s", cmp.Or(object.String(from, "path"), "."),
			source.Name(object.String(from, "repoURL")), cmp.Or(object.String(from, "targetRevision"), "HEAD"))
		for _, from := range sources {
			if helm := object.Map(from, "helm"); helm != nil || object.String(manager.Live.Object, "status", "sourceType") == "Helm" {
				manager = withChart(manager, from, "", "")
			}
		}
		return manager
	}
	from := sources[at]
	repository, name, version := object.String(from, "repoURL"), object.String(from, "chart"), object.String(from, "targetRevision")
	if at < len(revisions) {
		version = cmp.Or(revisions[at], version) // The spec may have a range.
	}
	if !strings.Contains(repository, "://") {
		repository = "oci://" + repository
	}
	manager.Source = describeChart(repository, name, version)
	return withChart(manager, from, repository, version)
}

func withChart(manager Manager, from map[string]any, repository, version string) Manager {
	manager.Given = &object.GivenValues{ChartVersion: version}
	manager.Given.Values, manager.Given.Whole = valuesOf(object.Map(from, "helm"))
	chart := chartIn(repository, object.String(from, "chart"), version, manager.Given.Values)
	chart.SkipCRDs = object.Bool(from, "helm", "skipCrds")
	manager.Release = &config.Release{
		Name:      cmp.Or(object.String(from, "helm", "releaseName"), manager.Ref.Name),
		Namespace: cmp.Or(object.String(from, "helm", "namespace"), object.String(manager.Live.Object, "spec", "destination", "namespace")),
		Sources:   []config.Source{chart},
	}
	manager.IsWhole = manager.Given.Whole && chart.Ref != ""
	return manager
}

// IsForAnotherCluster reports whether a manager installs into another cluster than its own.
func (m Manager) IsForAnotherCluster() bool {
	spec := object.Map(m.Live.Object, "spec")
	destination := cmp.Or(object.String(spec, "destination", "name"), strings.TrimSuffix(object.String(spec, "destination", "server"), "/"))
	return spec["kubeConfig"] != nil || !slices.Contains([]string{"", "in-cluster", "https://kubernetes.default.svc"}, destination)
}

// valuesOf merges as Argo CD does: valuesObject in place of values, and parameters over both. It is false if some are in files.
func valuesOf(helm map[string]any) (values map[string]any, whole bool) {
	values = runtime.DeepCopyJSON(object.Map(helm, "valuesObject"))
	if values == nil && yaml.Unmarshal([]byte(object.String(helm, "values")), &values) != nil {
		return nil, false
	}
	if values == nil {
		values = map[string]any{}
	}
	for _, parameter := range object.Maps(helm, "parameters") {
		parse, value := strvals.ParseInto, object.String(parameter, "value")
		if object.Bool(parameter, "forceString") {
			parse = strvals.ParseIntoString
		}
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
		}
		if parse(object.String(parameter, "name")+"="+value, values) != nil {
			return nil, false
		}
	}
	return values, len(object.Strings(helm, "valueFiles"))+len(object.Maps(helm, "fileParameters")) == 0
}
