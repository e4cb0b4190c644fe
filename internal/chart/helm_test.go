package chart_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/object"
)

var helmsChart = chartText{
	"values.yaml": "{replicas: 1, db: {host: db}}",
	"settings":    settingsText("c", `release: "{{ .Release.Revision }} {{ .Release.IsUpgrade }}"`),
}

// recordOfHelm installs helmsChart, and gives it a record at revision 3 with the values.
func (in *installed) recordOfHelm(values string) *object.HelmRelease {
	in.installByHelm(helmsChart)
	in.cluster.Helm = &object.HelmRelease{
		Namespace: "ns", Revision: 3, Deployed: true, EverDeployed: true, ChartName: "app", ChartVersion: "1.0.0",
		Templates: map[string][]byte{"templates/settings.yaml": []byte(helmsChart["settings"])},
		Manifests: []string{settingsText("c", "a: b") + "---\n" + secretText("s", "url: db://user:hunter2@db", `pin: "123"`)},
		Hooks:     []string{secretText("hook", "a: only-in-a-hook")},
	}
	must(in.TB, yaml.Unmarshal([]byte(values), &in.cluster.Helm.Values))
	return in.cluster.Helm
}

func TestValuesThatATakeOverWouldLose(t *testing.T) {
	for _, test := range []struct{ helms, set, lost string }{
		{"{replicas: 2}", "replicas=2", ""},
		{"{replicas: 2}", "replicas=3", ""},
		{"{replicas: 1, db: {host: db}, empty: {}}", "", ""},
		{"{db: {port: 1}}", "db=null", ""},
		{"{replicas: 2}", "", "{replicas: 2}"},
		{"{db: {host: a, port: 1}}", "db.host=a", "{db: {port: 1}}"},
		{"{db: {host: null}}", "", "{db: {host: null}}"},
		{"{list: [a, b]}", "", "{list: [a, b]}"},
		{"{db: {password: abc, existingSecret: name}}", "", "{db: {password: '***', existingSecret: name}}"},
		{"{a: hunter2, b: 123, c: only-in-a-hook, d: 'db://user:hunter2@db?x'}", "", "{a: '***', b: '***', c: '***', d: '***'}"},
		{"{env: [{name: DB_TOKEN, value: abc}, {name: A, value: b}]}", "", "{env: [{name: DB_TOKEN, value: '***'}, {name: A, value: b}]}"},
		{"{password: hunter2}", "password=***", "{password: '***'}"},
	} {
		in := newInstalled(t)
		in.recordOfHelm(test.helms)
		lines := in.begin(helmsChart, test.set).TakeOver.LostValues
		var got, want struct{ Values map[string]any }
		must(t, yaml.Unmarshal([]byte(lines), &got))
		must(t, yaml.Unmarshal([]byte(test.lost), &want.Values))
		if !reflect.DeepEqual(got, want) || strings.Contains(test.lost, "***") != strings.Contains(lines, "helm get values") {
			t.Errorf("%s with %q: got\n%s\nwant %s", test.helms, test.set, lines, test.lost)
		}
	}
}

func TestWhatATakeOverCountsAs(t *testing.T) {
	const same, upgrade, install, none = "3 true false", "4 true true", "4 false true", "1 false none"
	leftByUs := func(in *installed) {
		in.live["ConfigMap/c"].Object["metadata"] = map[string]any{"name": "c", "managedFields": []any{
			map[string]any{"manager": object.Manager("app"), "fieldsV1": map[string]any{}},
		}}
	}
	for name, test := range map[string]struct {
		change func(*installed, *object.HelmRelease)
		want   string
	}{
		"the same":           {func(*installed, *object.HelmRelease) {}, same},
		"Helm's first":       {func(_ *installed, h *object.HelmRelease) { h.Revision = 1 }, "1 false false"},
		"Flux's version":     {func(_ *installed, h *object.HelmRelease) { h.ChartVersion += "+0123abcd" }, same},
		"a default given":    {func(_ *installed, h *object.HelmRelease) { h.Values["replicas"] = 1 }, same},
		"other values":       {func(_ *installed, h *object.HelmRelease) { h.Values["replicas"] = 2 }, upgrade},
		"another version":    {func(_ *installed, h *object.HelmRelease) { h.ChartVersion = "0.9.0" }, upgrade},
		"another template":   {func(_ *installed, h *object.HelmRelease) { h.Templates["templates/settings.yaml"] = nil }, upgrade},
		"a failed upgrade":   {func(_ *installed, h *object.HelmRelease) { h.Deployed = false }, upgrade},
		"a failed install":   {func(in *installed, h *object.HelmRelease) { h.Deployed, h.EverDeployed, in.live = false, false, nil }, install},
		"nothing left":       {func(in *installed, _ *object.HelmRelease) { clear(in.live) }, none},
		"left by uninstall":  {func(in *installed, _ *object.HelmRelease) { leftByUs(in) }, none},
		"a killed take-over": {func(in *installed, _ *object.HelmRelease) { in.begin(helmsChart); leftByUs(in) }, same},
		"only a volume left": {func(in *installed, h *object.HelmRelease) {
			claim := objectText("PersistentVolumeClaim", "data", "spec", "{}")
			h.Manifests = append(h.Manifests, claim)
			in.live = map[string]*object.Object{"PersistentVolumeClaim/data": mustDecode(t, claim).Documents[0].Object}
		}, none},
	} {
		in := newInstalled(t)
		test.change(in, in.recordOfHelm("{}"))
		loaded, changed := in.begin(helmsChart), "none"
		if loaded.TakeOver != nil {
			changed = fmt.Sprint(loaded.TakeOver.Changed)
		}
		if got := object.String(loaded.Documents[0].Object.Object, "data", "release") + " " + changed; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestLostValueThatShowsInASecretAsAHashIsMasked(t *testing.T) {
	in := newInstalled(t)
	in.recordOfHelm("{admin: only-hashed, colour: red}")
	chart := helmsChart.with(chartText{"secret": secretText("s", `hash: {{ .Values.admin | default "none" | sha256sum }}`)})
	if lines := in.begin(chart).TakeOver.LostValues; strings.Contains(lines, "only-hashed") || !strings.Contains(lines, "colour: red") {
		t.Errorf("got %s", lines)
	}
}

func TestValuesAreSplitByWhetherTheyAreSecret(t *testing.T) {
	var values map[string]any
	if err := yaml.Unmarshal([]byte(`{a: {size: 1, none: {}, password: {value: x}}, passwords: [x], url: "db://u:x@h", keys: {sk-live-1: true},
		existingSecret: name, list: [plain, shown-in-a-secret], token: ""}`), &values); err != nil {
		t.Fatal(err)
	}
	plain, secret := chart.SplitValues(values, []string{"shown-in-a-secret", "sk-live-1,sk-live-2"})
	const want = "map[a:map[none:map[] size:1] existingSecret:name token:] " +
		"map[a:map[password:map[value:x]] keys:map[sk-live-1:true] list:[plain shown-in-a-secret] passwords:[x] url:db://u:x@h]"
	if got := fmt.Sprint(plain, secret); got != want {
		t.Errorf("got %s", got)
	}
}
