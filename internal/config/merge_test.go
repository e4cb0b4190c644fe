package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

var oldSum, newSum = strings.Repeat("a", 64), strings.Repeat("b", 64)

var base = `apiVersion: staged-installer/v1
kind: Installation
cluster: one
stateNamespace: state
releases:
- name: a
  adopt: true
  highAvailability: true
  skipChecks: [x, y]
  configMaps: {n/one: {kept: k, changed: c, removed: r}, n/two: {k: v}}
  sources:
  - {ref: app, repo: "https://charts.test", version: 1.0.0, sha256: ` + oldSum + `, values: {a: 1}}
  - {ref: extra.yaml}
`

// merged names the overlays 1, 2 and so on.
func merged(t *testing.T, overlays ...string) (*Installation, error) {
	var files []*Installation
	for n, text := range append([]string{base}, overlays...) {
		file, err := ParseFile(strings.Replace(fmt.Sprint(n), "0", "base", 1), []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return Merge(files...)
}

func ofA(keys string) string { return "releases:\n- {name: a, " + keys + "}" }

func TestOverlayWins(t *testing.T) {
	settings := func(i *Installation) string {
		r := i.Releases[0]
		text, _ := json.Marshal([]any{i.Cluster, i.StateNamespace, r.Adopt, r.HighAvailability, r.SkipChecks})
		return string(text)
	}
	configMaps := func(i *Installation) string {
		text, _ := json.Marshal(i.Releases[0].ConfigMaps)
		return string(text)
	}
	sources := func(i *Installation) (text string) {
		for _, s := range i.Sources() {
			text += fmt.Sprintf("%s@%s/%d ", s.Ref, s.Version, len(s.InlineValues()))
		}
		return text
	}
	order := func(i *Installation) (text string) {
		for _, r := range i.Releases {
			text += r.Name
		}
		return text
	}
	for _, test := range []struct {
		overlay string
		show    func(*Installation) string
		want    string
	}{
		{"cluster: two", settings, `["two","state",true,true,["x","y"]]`},
		{"{cluster: null, stateNamespace: null}", settings, `["","",true,true,["x","y"]]`},
		{ofA("adopt: false, highAvailability: false, skipChecks: [z]"), settings, `["one","state",false,false,["z"]]`},
		{ofA("adopt: null, highAvailability: null, skipChecks: null"), settings, `["one","state",false,null,null]`},
		{ofA("<<: {adopt: false}, skipChecks: []"), settings, `["one","state",false,true,[]]`},
		{ofA("configMaps: {n/one: {changed: d, removed: null}, n/two: null, n/new: {k: v}}"), configMaps,
			`{"n/new":{"k":"v"},"n/one":{"changed":"d","kept":"k","removed":null}}`},
		{ofA("configMaps: null"), configMaps, "null"},
		{ofA("adopt: true"), sources, "app@1.0.0/1 extra.yaml@/0 "},
		{ofA("sources: [{ref: app, values: {b: 2}}]"), sources, "app@1.0.0/2 extra.yaml@/0 "},
		{ofA("sources: [{ref: app, values: null}]"), sources, "app@1.0.0/1 extra.yaml@/0 "},
		{ofA("sources: [{ref: other.yaml}, {ref: app}]"), sources, "other.yaml@/0 app@1.0.0/1 "},
		{ofA("sources: [{ref: other.yaml}]"), sources, "other.yaml@/0 "},
		{"releases: [{name: b, sources: [{ref: b}], dependsOn: [a]}]", order, "ab"},
		{"releases: [{name: b, sources: [{ref: b}]}, {name: a, dependsOn: [b]}]", order, "ba"},
	} {
		if installation, err := merged(t, test.overlay); err != nil {
			t.Errorf("%s: %v", test.overlay, err)
		} else if got := test.show(installation); got != test.want {
			t.Errorf("%s: got %s, want %s", test.overlay, got, test.want)
		}
	}
}

func TestErrorsNameTheFileThatHasThem(t *testing.T) {
	for overlay, want := range map[string]string{
		ofA("strategy: other"):                             "1:2: strategy must be",
		ofA("dependsOn: [b]"):                              `1:2: dependsOn names "b"`,
		ofA("dependsOn: [a]"):                              "1:2: dependsOn forms a cycle",
		ofA("sources: null"):                               "1:2: sources is empty",
		ofA("sources: [{ref: extra.yaml, pullSecret: s}]"): "1:2: pullSecret is for an oci:// source",
		ofA("sources: [{ref: app, pullSecret: a/b/c}]"):    "1:2: pullSecret must be",
		"releases: [{name: aa, adopt: true}]":              `1:1: sources is empty; add one, such as {ref: release.yaml}, or give the name of an earlier file's release; the nearest is "a"`,
		"releases: [{name: a}, {name: a}]":                 `1:1: a second release is named "a"`,
		"kind: Other":                                      "1: the file must start with",
		"stateNamespace: state\ncluster:":                  "1:2: cluster is empty",
		"cluster: ''":                                      "1:1: cluster is empty",
	} {
		if _, err := merged(t, overlay, ofA("force: true, configMaps: {}")); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", overlay, err, want)
		}
	}
}

func TestAPinBelongsToTheFileThatChoseTheVersion(t *testing.T) {
	for keys, want := range map[string]string{
		"values: {b: 2}":                    "base:12 false",
		"version: 1.0.0":                    "base:12 false",
		"version: 2.0.0":                    "1:2 true",
		"repo: 'https://other.test'":        "1:2 true",
		"version: 2.0.0, sha256: " + newSum: "1:2 false",
		"version: 2.0.0, sha256: null":      "1:2 false",
	} {
		installation, err := merged(t, ofA("sources: [{ref: app, "+keys+"}]"), ofA("sources: [{ref: app, values: {}}]"))
		if err != nil {
			t.Fatal(err)
		}
		if source := installation.Sources()[0]; fmt.Sprint(source.PinSlot.Place, source.PinIsInherited()) != want {
			t.Errorf("%s: got %s %t, want %s", keys, source.PinSlot.Place, source.PinIsInherited(), want)
		}
	}
}
