package chart_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	charts "github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/render"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// chartText holds a chart's files. A name without a folder or a dot is that of a template.
type chartText map[string]string

const appChartFile = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

func (c chartText) files() map[string]string {
	files := map[string]string{"Chart.yaml": appChartFile}
	for name, text := range c {
		if !strings.ContainsAny(name, "./") {
			name = "templates/" + name + ".yaml"
		}
		files[name] = text
	}
	return files
}

func (c chartText) with(more chartText) chartText {
	all := maps.Clone(c)
	maps.Copy(all, more)
	return all
}

// objectText returns a template for an object whose field has the lines.
func objectText(kind, name, field string, lines ...string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + name + "}\n" + field + ":\n  " + strings.Join(lines, "\n  ") + "\n"
}

func secretText(name string, lines ...string) string {
	return objectText("Secret", name, "stringData", lines...)
}

func settingsText(name string, lines ...string) string {
	return objectText("ConfigMap", name, "data", lines...)
}

// podsText returns a Deployment whose pods have the annotation sum.
func podsText(sum string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec:\n  template:\n    metadata:\n      annotations:\n" +
		"        sum: {{ " + sum + " | quote }}\n"
}

const (
	sumOfSecret = `include (print $.Template.BasePath "/secret.yaml") . | sha256sum`
	podsSum     = "Deployment/app .spec.template.metadata.annotations.sum"
)

// installed stands in for a cluster and the record of the release app in it.
type installed struct {
	testing.TB
	cluster charts.Cluster
	from    config.Source
	live    map[string]*object.Object
	// regenerate is for the next revision alone.
	regenerate []string
}

func newInstalled(t testing.TB) *installed {
	in := &installed{TB: t, live: map[string]*object.Object{}}
	in.cluster = charts.Cluster{Version: "v1.34.3", Lookup: func(_, kind, namespace, name string) (map[string]any, error) {
		if o := in.live[keyOf(kind, namespace, name)]; o != nil {
			return o.DeepCopy().Object, nil
		}
		return map[string]any{}, nil
	}}
	in.cluster.OwnSecrets = func(namespace string) (own []*object.Object) {
		for _, o := range in.live {
			if o.GetKind() == "Secret" && o.GetNamespace() == namespace && object.ReleaseOf(o) == "app" {
				own = append(own, o.DeepCopy())
			}
		}
		return own
	}
	return in
}

func (in *installed) try(chart chartText, set ...string) (render.Loaded, error) {
	return in.tryWith(chart, charts.ValueFlags{Set: set})
}

func (in *installed) tryWith(chart chartText, values charts.ValueFlags) (render.Loaded, error) {
	in.from.Ref, in.cluster.Now = folder(in.TB, chart.files()), time.Now()
	release := config.Release{Name: "app", Namespace: "ns", Sources: []config.Source{in.from}}
	sources, err := render.Reader{Loader: &source.Loader{}, Values: values}.Read(in.Context(), release)
	if err != nil {
		return render.Loaded{}, err
	}
	return sources.Render(in.Context(), in.cluster)
}

// begin stores a revision, and writes no object yet.
func (in *installed) begin(chart chartText, set ...string) render.Loaded {
	in.Helper()
	loaded, err := in.tryWith(chart, charts.ValueFlags{Set: set, Regenerate: in.regenerate})
	if must(in.TB, err); len(loaded.Unclear) > 0 {
		in.Fatalf("unclear: %v", loaded.Unclear)
	}
	encoded, err := json.Marshal(loaded.Chart)
	must(in.TB, err)
	in.cluster.Stored, in.cluster.Shipped, in.regenerate = make([]object.Chart, 1), loaded.Documents, nil
	must(in.TB, json.Unmarshal(encoded, &in.cluster.Stored[0]))
	return loaded
}

// apply makes the objects live, and ends the test unless the same inputs then give the same objects.
func (in *installed) apply(chart chartText, set ...string) render.Loaded {
	in.Helper()
	loaded := in.begin(chart, set...)
	in.put(loaded, "labels", object.ReleaseLabel)
	in.cluster.Installed, in.cluster.Helm = true, nil
	again, err := in.try(chart, set...)
	must(in.TB, err)
	if first, second := content(in.TB, loaded.Documents), content(in.TB, again.Documents); first != second {
		in.Fatalf("the same inputs give other objects:\n%s\n%s", first, second)
	}
	return loaded
}

// installByHelm makes objects live that have generated values of their own, and keeps no record of ours.
func (in *installed) installByHelm(chart chartText, set ...string) {
	in.Helper()
	loaded, err := newInstalled(in.TB).try(chart, set...)
	must(in.TB, err)
	in.put(loaded, "annotations", "meta.helm.sh/release-name")
}

func (in *installed) put(loaded render.Loaded, field, mark string) {
	clear(in.live)
	for _, document := range loaded.Documents {
		o := document.Object.DeepCopy()
		object.Set(o.Object, "app", "metadata", field, mark)
		o.SetNamespace(cmp.Or(o.GetNamespace(), "ns"))
		in.live[keyOf(o.GetKind(), o.GetNamespace(), o.GetName())] = o
	}
}

// fields returns the texts of all live objects, less their metadata.
func (in *installed) fields() map[string]string {
	texts := map[string]string{}
	for key, o := range in.live {
		for path, text := range object.LeafTexts(o) {
			if !strings.HasPrefix(path, ".metadata.") {
				texts[key+" "+path] = text
			}
		}
	}
	return texts
}

func (in *installed) field(name string) string {
	in.Helper()
	fields := in.fields()
	if fields[name] == "" {
		in.Fatalf("no %s among %q", name, slices.Sorted(maps.Keys(fields)))
	}
	return fields[name]
}

func (in *installed) want(name, text string) {
	in.Helper()
	if got := in.field(name); got != text {
		in.Errorf("%s is %q, want %q", name, got, text)
	}
}

// wantChanged compares the live fields with earlier ones. Fields that have come or gone do not count.
func (in *installed) wantChanged(before map[string]string, names ...string) {
	in.Helper()
	var changed []string
	for name, text := range in.fields() {
		if old, existed := before[name]; existed && old != text {
			changed = append(changed, name)
		}
	}
	if slices.Sort(changed); !slices.Equal(changed, slices.Sorted(slices.Values(names))) {
		in.Errorf("%q have changed, want %q", changed, names)
	}
}

func (in *installed) edit(name, path, text string) {
	for _, leaf := range object.Leaves(in.live[name]) {
		if leaf.Path == path {
			leaf.Set(text)
		}
	}
}

// keyOf leaves out the release's own namespace.
func keyOf(kind, namespace, name string) string {
	if namespace != "ns" && namespace != "" {
		name = namespace + "/" + name
	}
	return kind + "/" + name
}

func (in *installed) loseRecord() { in.cluster.Stored, in.cluster.Shipped = nil, nil }

// wantUnclear wants the rendering to name just these places.
func (in *installed) wantUnclear(chart chartText, set string, places ...string) {
	in.Helper()
	loaded, err := in.try(chart, set)
	must(in.TB, err)
	var got []string
	for _, unclear := range loaded.Unclear {
		got = append(got, unclear.Place)
	}
	if !slices.Equal(got, places) {
		in.Fatalf("got %v, want %q to be unclear", loaded.Unclear, places)
	}
}
