package chart_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	charts "github.com/staged-installer/installer/internal/chart"

	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

func subchartFile(name string) string { return "{apiVersion: v2, name: " + name + ", version: 1.0.0}" }

func TestSubchartsConditionsAndGlobals(t *testing.T) {
	shown := settingsText("{{ .Chart.Name }}", `a: "{{ .Values.global.site }} {{ .Values.size }} {{ include "lib.word" . }}"`)
	chart := chartText{
		"Chart.yaml": appChartFile + `dependencies:
- {name: db, version: 1.0.0, condition: db.enabled, import-values: [{child: exported, parent: imported}]}
- {name: packed, version: 1.0.0, alias: cache, tags: [extras]}
- {name: lib, version: 1.0.0}`,
		"values.yaml":                   "{global: {site: top}, db: {enabled: true}, cache: {size: 3}}",
		"settings":                      settingsText("app", `a: "{{ (.Values.imported).port }}"`),
		"charts/db/Chart.yaml":          subchartFile("db"),
		"charts/db/values.yaml":         "{size: 1, global: {site: own}, exported: {port: 5432}}",
		"charts/db/templates/a.yaml":    shown,
		"charts/db/templates/NOTES.txt": "not shown",
		"charts/db/crds/a.yaml":         objectText("ServiceAccount", "from-crds", "secrets", "[]"),
		"charts/lib/Chart.yaml":         "{apiVersion: v2, name: lib, version: 1.0.0, type: library}",
		"charts/lib/templates/_a.tpl":   `{{ define "lib.word" }}word{{ end }}`,
		"charts/packed-1.0.0.tgz":       archived(map[string]string{"packed/Chart.yaml": subchartFile("packed"), "packed/templates/a.yaml": shown}),
	}
	in := newInstalled(t)
	if notes := in.apply(chart).Chart.Notes; notes != "" {
		t.Errorf("the notes are %q", notes)
	}
	in.want("ConfigMap/app .data.a", "5432")
	in.want("ConfigMap/db .data.a", "top 1 word")
	in.want("ConfigMap/cache .data.a", "top 3 word")
	for set, want := range map[string]string{
		"db.enabled=false":  "[ConfigMap/app ConfigMap/cache]",
		"tags.extras=false": "[ConfigMap/app ConfigMap/db ServiceAccount/from-crds]",
	} {
		if in.apply(chart, set); fmt.Sprint(slices.Sorted(maps.Keys(in.live))) != want {
			t.Errorf("%s: got %v, want %s", set, slices.Sorted(maps.Keys(in.live)), want)
		}
	}
}

func TestCapabilities(t *testing.T) {
	chart := chartText{
		"crds/a.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.own.test},
  spec: {group: own.test, names: {kind: A}, versions: [{name: v1, served: true}]}}`,
		"settings": settingsText("c", `a: "{{ with .Capabilities }}{{ .KubeVersion.Version }} {{ .KubeVersion.Minor }}`+
			`{{ range list "given.test/v1" "own.test/v1/A" "apps/v1" }} {{ $.Capabilities.APIVersions.Has . }}{{ end }}{{ end }}"`),
	}
	in := newInstalled(t)
	in.cluster.Version, in.cluster.APIVersions = "v1.31.2-gke.5", []string{"given.test/v1"}
	in.apply(chart)
	in.want("ConfigMap/c .data.a", "v1.31.2-gke.5 31 true true false")
	in.cluster.Lookup, in.cluster.Version = nil, "1.30.0"
	in.apply(chart)
	in.want("ConfigMap/c .data.a", "v1.30.0 30 true false true")
}

func TestTextThatHelmAccepts(t *testing.T) {
	const a, b = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"
	for name, chart := range map[string]chartText{
		"text after a separator": {"a": a + "\n---\n{{- print \"\" -}}\n" + b},
		"an indented first line": {"a": a, "b": "  " + b},
		"empty documents":        {"a": "---\n# nothing\n---\n" + a + "\n---\n---\n" + b + "---", "none": "{{ if false }}a{{ end }}"},
		"CRLF":                   {"a": strings.ReplaceAll(a+"\n---\n"+b, "\n", "\r\n")},
		"a mark of byte order":   {"a": "\uFEFF" + a, "b": b},
		"any file name":          {"templates/a": a, "templates/deep/b.txt": b, "templates/_c.yaml": "["},
		"a brace at the end":     {"a": a, "b": b, "templates/NOTES.txt": "{"},
		"ignored files":          {"a": a, "b": b, ".helmignore": "*.bak", "templates/c.bak": "{{"},
		"a file's content":       {"a": a, "b": `{{ .Files.Get "files/b" }}`, "files/b": b},
		"a test":                 {"a": a, "b": b, "c": "{apiVersion: v1, kind: Pod, metadata: {name: c, annotations: {helm.sh/hook: test}}}"},
	} {
		t.Run(name, func(t *testing.T) {
			in := newInstalled(t)
			if in.apply(chart); fmt.Sprint(slices.Sorted(maps.Keys(in.live))) != "[ConfigMap/a ConfigMap/b]" {
				t.Errorf("got %v", slices.Sorted(maps.Keys(in.live)))
			}
		})
	}
}

func TestBlockAtTheEndOfAFileKeepsItsLineBreak(t *testing.T) {
	in := newInstalled(t)
	in.apply(chartText{
		"a":           settingsText("a", "file: |", "  text", "{{- if true }}{{ end -}}"),
		"crds/b.yaml": strings.TrimSpace(settingsText("b", "file: |", "  text")),
	})
	in.want("ConfigMap/a .data.file", "text\n")
	in.want("ConfigMap/b .data.file", "text\n")
}

func TestLaterValuesWin(t *testing.T) {
	order := []string{"chart", "file1", "file2", "map", "secret", "inline", "flag1", "flag2", "set", "string"}
	// Each source sets its own key and those of all later ones.
	pairsOf := func(name, joint string) string {
		var pairs []string
		for _, key := range order[slices.Index(order, name):] {
			pairs = append(pairs, key+joint+name)
		}
		return strings.Join(pairs, ",")
	}
	valuesOf := func(name string) string { return "{v: {" + pairsOf(name, ": ") + "}}" }
	fileOf := func(name string) string { return folder(t, map[string]string{"a.yaml": valuesOf(name)}) + "/a.yaml" }
	setOf := func(name string) []string { return []string{"v." + strings.ReplaceAll(pairsOf(name, "="), ",", ",v.")} }

	in := newInstalled(t)
	in.live["ConfigMap/m"] = mustDecode(t, settingsText("m", fmt.Sprintf("values.yaml: %q", valuesOf("map")))).Documents[0].Object
	in.live["Secret/s"] = mustDecode(t, secretText("s", fmt.Sprintf("own: %q", valuesOf("secret")))).Documents[0].Object
	in.from = config.Source{ValuesFiles: []string{fileOf("file1"), fileOf("file2")}, ValuesFrom: []config.ValuesFrom{
		{Kind: "ConfigMap", Name: "m"}, {Kind: "Secret", Name: "s", Key: "own"}, {Kind: "Secret", Name: "absent", Optional: true},
	}}
	var inline yaml.Node
	must(t, yaml.Unmarshal([]byte(valuesOf("inline")), &inline))
	in.from.Values = *inline.Content[0]
	loaded, err := in.tryWith(chartText{"values.yaml": valuesOf("chart"), "settings": settingsText("c", "{{ toJson .Values.v }}")},
		charts.ValueFlags{Files: []string{fileOf("flag1"), fileOf("flag2")}, Set: setOf("set"), SetString: setOf("string")})
	must(t, err)
	for _, key := range order {
		if got := object.String(loaded.Documents[0].Object.Object, "data", key); got != key {
			t.Errorf("%s wins over %s", got, key)
		}
	}
}

func TestValuesHaveHelmsTypes(t *testing.T) {
	in := newInstalled(t)
	in.from.ValuesFiles = []string{folder(t, map[string]string{"a.yaml": "{file: 1, gone: null, list: [b]}"}) + "/a.yaml"}
	loaded, err := in.tryWith(chartText{
		"values.yaml": "{gone: a, unset: a, list: [a, a]}",
		"settings":    settingsText("c", `a: "{{ range $key, $value := .Values }}{{ $key }}:{{ kindOf $value }} {{ end }}{{ .Values.list }}"`),
	}, charts.ValueFlags{Set: []string{"set=1,unset=null,yes=true"}, SetString: []string{"text=1"}})
	must(t, err)
	const want = "file:float64 list:slice set:int64 text:string yes:bool [b]"
	if got := object.String(loaded.Documents[0].Object.Object, "data", "a"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChartErrorsNameThePlaceAndNoValue(t *testing.T) {
	const schema = `{"required": ["needed"], "properties": {"db": {"properties": {"word": {"pattern": "^a$"}, "odd": {"pattern": "^a$"}}}}}`
	fine := chartText{"settings": settingsText("c", "a: b")}
	for want, chart := range map[string]chartText{
		"app/templates/a.yaml:2): function \"nope\" not defined": {"a": "#\n{{ nope }}"},
		"app/templates/a.yaml:3":                                 {"a": "#\n#\n{{ .Values.no.such }}"},
		"app/templates/a.yaml:2:3): give size":                   {"a": "#\n{{ required \"give size\" .Values.size }}"},
		"app/templates/_a.tpl:1":                                 {"a": `{{ include "a" . }}`, "templates/_a.tpl": `{{ define "a" }}{{ .a.b.c }}{{ end }}`},
		"bad: ***":                                               {"a": `{{ fail (print "bad: " .Values.db.word) }}`},
		"encoded: ***":                                           {"a": `{{ fail (print "encoded: " (b64enc .Values.db.word)) }}`},
		"iterate over ***":                                       {"a": `{{ range .Values.db.word }}{{ end }}`},
		"unclosed action":                                        {"a": "a: {{ .Values.a"},
		"app/templates/a.yaml:5":                                 {"a": secretText("s", "a: {{ .Values.db.word }}: [")},
		"data.a is not base64":                                   {"a": objectText("Secret", "s", "data", "a: {{ .Values.db.word }}")},
		"at '/db/word': '***' does not match":                    {"values.schema.json": schema},
		"at '/db/odd': '***' does not match":                     {"values.schema.json": schema},
		"missing property 'needed'":                              {"values.schema.json": schema},
		"db:\n- at '/word'":                                      {"charts/db/Chart.yaml": subchartFile("db"), "charts/db/values.schema.json": `{"properties": {"word": {"type": "number"}}}`},
		"lists db, which charts/ lacks":                          {"Chart.yaml": appChartFile + "dependencies: [{name: db, version: 1.0.0}]"},
		"kubeVersion is <1.30, and Kubernetes is v1.34.3":        {"Chart.yaml": appChartFile + "kubeVersion: <1.30"},
		"a library chart cannot be installed":                    {"Chart.yaml": appChartFile + "type: library"},
		"version is required":                                    {"Chart.yaml": "{apiVersion: v2, name: app}"},
		"values.yaml":                                            {"values.yaml": "password: hunter2: ["},
		"app/crds/a.yaml:1":                                      {"crds/a.yaml": "kind: A"},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := newInstalled(t).try(fine.with(chart), `db.word=hunter2,db.odd=it's "hunter2x"`)
			wantBadInput(t, err, want)
		})
	}
}

func TestBadValuesNameThePlaceAndNoValue(t *testing.T) {
	dir := folder(t, map[string]string{"syntax.yaml": "a: b\npassword: hunter2: [", "list.yaml": "- hunter2", "key.yaml": "a: {{ hunter2 }}"})
	for want, test := range map[string]struct {
		flags charts.ValueFlags
		from  config.ValuesFrom
	}{
		"syntax.yaml:2":                     {flags: charts.ValueFlags{Files: []string{dir + "/syntax.yaml"}}},
		"list.yaml:1: values must be a map": {flags: charts.ValueFlags{Files: []string{dir + "/list.yaml"}}},
		"key.yaml: a key":                   {flags: charts.ValueFlags{Files: []string{dir + "/key.yaml"}}},
		"absent.yaml":                       {flags: charts.ValueFlags{Files: []string{dir + "/absent.yaml"}}},
		"--set password: write PATH=VALUE":  {flags: charts.ValueFlags{Set: []string{"password=a,hunter2"}}},
		"--set number 2":                    {flags: charts.ValueFlags{Set: []string{"a=b", "hunter2"}}},
		"Secret/ns/absent does not exist":   {from: config.ValuesFrom{Kind: "Secret", Name: "absent"}},
		"Secret/ns/s has no key other":      {from: config.ValuesFrom{Kind: "Secret", Name: "s", Key: "other"}},
		"Secret/ns/s values.yaml:1":         {from: config.ValuesFrom{Kind: "Secret", Name: "s"}},
	} {
		in := newInstalled(t)
		in.live["Secret/s"] = mustDecode(t, secretText("s", `values.yaml: "a: hunter2: ["`)).Documents[0].Object
		if test.from.Kind != "" {
			in.from.ValuesFrom = []config.ValuesFrom{test.from}
		}
		_, err := in.tryWith(chartText{"settings": settingsText("c", "a: b")}, test.flags)
		wantBadInput(t, err, want)
	}
}

func TestErrorOfALaterChartHidesKeptAndLookedUpSecrets(t *testing.T) {
	for _, secret := range []string{`(randAlphaNum 20)`, `(lookup "v1" "Secret" "ns" "s").data.password`, `(toJson (lookup "v1" "Secret" "ns" "s"))`} {
		in, chart := newInstalled(t), chartText{"secret": `{{ if .Values.fails }}{{ fail ` + secret + ` }}{{ end }}` + secretText("s", drawnPassword)}
		in.apply(chart)
		encoded := object.String(in.live["Secret/s"].Object, "data", "password")
		_, err := in.try(chart, "fails=true")
		if shown := fmt.Sprint(err); err == nil || strings.Contains(shown, in.field(passwordField)) || strings.Contains(shown, encoded) {
			t.Errorf("%s: got %s", secret, shown)
		}
	}
}

func TestNotesShowNoSecret(t *testing.T) {
	in := newInstalled(t)
	in.live["Secret/other"] = mustDecode(t, secretText("other", "a: from-the-cluster")).Documents[0].Object
	notes := in.begin(chartText{
		"values.yaml": "{adminPassword: abc, existingSecret: its-name}",
		"secret":      `{{ $_ := set .Values "drawn" (randAlphaNum 20) }}` + secretText("s", "a: {{ .Values.drawn }}", "url: db://{{ .Values.dsn }}@db"),
		"templates/NOTES.txt": `{{ .Values.drawn }} {{ b64enc .Values.drawn }} {{ .Values.dsn }} {{ .Values.adminPassword }}
{{ b64dec (lookup "v1" "Secret" "ns" "other").data.a }} {{ .Values.existingSecret }} {{ .Values.host }} abcd abc-abc-abc`,
	}, "dsn=a:hunter2,host=app.test").Chart.Notes
	if want := "*** *** *** ***\n*** its-name app.test abcd ***-***-***"; notes != want {
		t.Errorf("got %q, want %q", notes, want)
	}
}

func TestTargetPath(t *testing.T) {
	for text, want := range map[string]string{
		"word": `"word"`, "3": "3", "true": "true", `"3"`: `"3"`, "007": `"007"`, `a,b=c\d`: `"a,b=c\\d"`, "{a,b}": `["a","b"]`,
		`{"a": "b,c"}`: `"{\"a\": \"b,c\"}"`, "two\nlines\n": `"two\nlines\n"`, "{open": `"{open"`, "": `""`,
	} {
		in := newInstalled(t)
		in.live["Secret/s"] = mustDecode(t, secretText("s", fmt.Sprintf("key: %q", text))).Documents[0].Object
		in.from.ValuesFrom = []config.ValuesFrom{{Kind: "Secret", Name: "s", Key: "key", TargetPath: "users[0].word"}}
		var inline yaml.Node
		must(t, yaml.Unmarshal([]byte("users: [{name: ann, word: inline}]"), &inline))
		in.from.Values = *inline.Content[0]
		loaded := in.begin(chartText{"settings": settingsText("c", "a: {{ toJson .Values.users | quote }}")})
		if got := object.String(loaded.Documents[0].Object.Object, "data", "a"); got != `[{"name":"ann","word":`+want+`}]` {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestNotesShowNoSecretInDisguise(t *testing.T) {
	notes := newInstalled(t).begin(chartText{
		"secret":              `{{ $_ := set .Values "drawn" (randAlphaNum 20) }}` + secretText("s", "a: {{ .Values.drawn }}", "b: {{ .Values.word | sha1sum }}"),
		"templates/NOTES.txt": `use {{ upper .Values.drawn }} or {{ .Values.word | b32enc }} at {{ .Values.host }}`,
	}, "word=hunter2,host=db.test").Chart.Notes
	if want := "use *** or *** at db.test"; notes != want {
		t.Errorf("got %q, want %q", notes, want)
	}
}
