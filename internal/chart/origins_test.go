package chart_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// withSecretValues gives the chart values from a Secret.
func (in *installed) withSecretValues(values string) *installed {
	in.live["Secret/values"] = mustDecode(in, secretText("values", fmt.Sprintf("values.yaml: %q", values))).Documents[0].Object
	in.from.ValuesFrom = []config.ValuesFrom{{Kind: "Secret", Name: "values"}}
	return in
}

func TestFieldsThatDependOnASecretAreFound(t *testing.T) {
	const values = `{mode: basic, word: hunter2, conf: "db:\n  word: hunter3\n", json: '{"key": "hunter4"}'}`
	for name, template := range map[string]string{
		"behind a switch": `{{ if eq .Values.mode "basic" }}` + settingsText("c", `a: {{ printf "u:%s" .Values.word | b64enc }}`) + "{{ end }}",
		"in YAML":         settingsText("c", "a: {{ (fromYaml .Values.conf).db.word }}"),
		"in JSON":         settingsText("c", "a: {{ (fromJson .Values.json).key | upper }}"),
		"looked up":       settingsText("c", `a: {{ (index (lookup "v1" "Secret" "ns" "values").data "values.yaml" | b64dec | fromYaml).word | sha1sum }}`),
	} {
		loaded := newInstalled(t).withSecretValues(values).begin(chartText{"a": template, "b": settingsText("plain", "a: for-all")})
		field, secrets := object.String(loaded.Documents[0].Object.Object, "data", "a"), loaded.Chart.Secrets
		if !slices.Equal(secrets.Fields, []string{field}) || secrets.Untraced {
			t.Errorf("%s: got %+v, want the field %q", name, secrets, field)
		}
	}
}

func TestGivenValueBehindASwitchIsFoundInItsSecret(t *testing.T) {
	chart := chartText{"a": `{{ if eq .Values.mode "basic" }}` + secretText("s", "a: {{ sha1sum .Values.word }}") + "{{ end }}"}
	if secrets := newInstalled(t).begin(chart, "mode=basic,word=hunter2").Chart.Secrets; !slices.Equal(secrets.Values, []string{"hunter2"}) {
		t.Errorf("got %+v", secrets)
	}
}

func TestChartThatRendersWithNoOtherSecretMayHideOneAnywhere(t *testing.T) {
	chart := chartText{"a": settingsText("c", "a: {{ index (splitList `word=` .Values.dsn) 1 | upper }}"), "templates/NOTES.txt": "{{ upper .Values.dsn }}"}
	state := newInstalled(t).withSecretValues("dsn: word=hunter2").begin(chart).Chart
	if !state.MayHideSecrets() || strings.Contains(state.Notes, "HUNTER2") {
		t.Errorf("got %+v, and the notes %q", state.Secrets, state.Notes)
	}
}

func TestErrorShowsNoSecretInDisguise(t *testing.T) {
	for template, want := range map[string]string{
		`{{ fail (printf "bad header %s here" (printf "u:%s" .Values.word | b64enc)) }}`: "bad header *** here",
		`{{ if eq .Values.word "hunter2" }}{{ fail (sha1sum .Values.word) }}{{ end }}`:   "execution error at (app/templates/a.yaml:1:84): ***",
		`{{ required "give a size" .Values.size }}`:                                      "give a size",
	} {
		_, err := newInstalled(t).withSecretValues("word: hunter2").try(chartText{"a": template})
		wantBadInput(t, err, want)
	}
}
