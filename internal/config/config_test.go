package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

const head = "apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n- name: a\n  sources: [{ref: x}]\n"

func TestValuesKeepTheirTextAndKeysTheirCase(t *testing.T) {
	installation, err := Parse("f", []byte(head+"  timeout: 90s\n  configMaps:\n    ns/cm: {Log.Level: true, n: 060, v: 1.10, on: yes, gone: null, empty: ''}\n---\n"))
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(installation.Releases[0].ConfigMaps)
	if want := `{"ns/cm":{"Log.Level":"true","empty":"","gone":null,"n":"060","on":"yes","v":"1.10"}}`; string(got) != want || installation.Releases[0].Timeout != 90*time.Second {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestErrorsNameTheirLineAndCure(t *testing.T) {
	for text, want := range map[string]string{
		head + "  configmaps: {}":                              `f:6: unknown key "configmaps"; the nearest valid key is "configMaps"`,
		head + "  patches: [{patch: x, target: {knid: X}}]":    `f:6: unknown key "knid"; the nearest valid key is "kind"`,
		head + "  <<: {stratgy: replace}":                      `f:6: unknown key "stratgy"`,
		head + "  dependsOn: b":                                "f:6: dependsOn must be a list",
		head + "  timeout: 5":                                  "f:6: timeout must be a time",
		head + "  adopt: maybe":                                "f:6: adopt must be true or false",
		head + "  configMaps: {a/b: {k: [1]}}":                 "f:6: k must be text",
		head + "  configMaps: {a/b: {_example: x}}":            "f:4: configMaps: _example",
		head + "  name: b":                                     "f:6: mapping key \"name\" already defined",
		head + "  strategy: inplace":                           "f:4: strategy must be in-place or replace",
		head + "  images: [{from: 'https://a', to: b}]":        "f:6: from and to must",
		head + "  ignore: [{target: {}, paths: [spec.x]}]":     `f:6: "spec.x" must be a JSON pointer`,
		head + "  verify: [{expect: denied}]":                  "f:6: a check is either",
		head + "  dependsOn: [b]":                              `f:4: dependsOn names "b"`,
		head + "  dependsOn: [a]":                              "cycle: a → a",
		head + "- {name: a, sources: [{ref: x, sha256: abc}]}": "f:6: sha256 must be 64",
		head + "- {name: a, sources: [{ref: x}]}":              `f:6: a second release is named "a"`,
		head + "---\n" + head:                                  "f:6: a second document",
		head + "\tx: y":                                        "f:6: a tab",
		"```yaml\n" + head:                                     "f:1: a Markdown fence",
		head + "  adopt:\u00a0true\n  force: true":             "f:6: a no-break space",
		"releases: []":                                         "apiVersion: staged-installer/v1",
		"":                                                     "the file is empty",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", strings.TrimPrefix(text, head), err, want)
		}
	}
}

func TestAllErrorsComeAtOnceAndQuoteNoValue(t *testing.T) {
	_, err := Parse("f", []byte(head+"  adopt: hunter2\n  tpyo: 1\n- {name: [b], sources: [{ref: x}], dependsOn: [~]}"))
	want := `f:6: adopt must be true or false
f:7: unknown key "tpyo"; the nearest valid key is "name"
f:8: name must be text; for several lines, start it with |
f:8: an entry of dependsOn is empty; remove it`
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestEntriesKnowTheirPlace(t *testing.T) {
	const merged = "- name: b\n  <<:\n    sources:\n    - ref: y\n    verify: [{object: {list: [~]}, expect: denied}]"
	installation, err := Parse("f", []byte(head+merged))
	if err != nil {
		t.Fatal(err)
	}
	release := installation.Releases[1]
	if got := fmt.Sprint(release.Place, release.Sources[0].Place, release.Verify[0].Place); got != "f:6 f:9 f:10" {
		t.Errorf("places: %s", got)
	}
}

type schema struct {
	Ref         string `json:"$ref"`
	Type        any
	Properties  map[string]schema
	Items       *schema
	Additional  json.RawMessage `json:"additionalProperties"`
	Definitions map[string]schema
}

func TestSchemaAgreesWithTheTypes(t *testing.T) {
	content, err := os.ReadFile("../../docs/installer.schema.json")
	var root schema
	if err := cmp.Or(err, json.Unmarshal(content, &root)); err != nil {
		t.Fatal(err)
	}
	var compare func(path string, s schema, goType reflect.Type)
	compare = func(path string, s schema, goType reflect.Type) {
		if s.Ref != "" {
			s = root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
		}
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		want := cmp.Or(map[reflect.Kind]string{reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.Bool: "boolean"}[goType.Kind()], "string")
		switch {
		case s.Type != want:
			t.Errorf("%s: the schema says %v, the type %s", path, s.Type, want)
		case goType.Kind() == reflect.Slice:
			compare(path+"[]", *s.Items, goType.Elem())
		case goType.Kind() == reflect.Struct && goType != reflect.TypeFor[yaml.Node]():
			keys := Keys(goType)
			if got, want := slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(maps.Keys(keys)); !slices.Equal(got, want) || string(s.Additional) != "false" {
				t.Errorf("%s: the schema has %v, the type %v", path, got, want)
			}
			for key, field := range keys {
				compare(fmt.Sprint(path, ".", key), s.Properties[key], field.Type)
			}
		}
	}
	compare("", root, reflect.TypeFor[Installation]())
}
