package chart_test

import (
	"testing"

	"github.com/staged-installer/installer/internal/object"
)

const readBackPassword = `{{ define "password" }}{{ with lookup "v1" "Secret" "ns" "s" }}{{ b64dec .data.password }}
{{- else }}{{ if .Release.IsUpgrade }}{{ fail "give the password" }}{{ end }}{{ randAlphaNum 20 }}{{ end }}{{ end }}`

func TestChartThatLooksUpItsPassword(t *testing.T) {
	chart := chartText{
		"templates/_a.tpl": readBackPassword,
		"secret":           secretText("s", `password: {{ include "password" . }}`),
		// On the first install, this call draws another password than the Secret's.
		"pods": podsText(`include "password" . | sha256sum`),
	}
	in := newInstalled(t)
	in.apply(chart)
	first := in.fields()
	in.apply(chart, "a=b")
	in.want(passwordField, first[passwordField])

	in = newInstalled(t)
	in.apply(chart)
	first = in.fields()
	in.edit("Secret/s", ".data.password", "by-hand")
	in.apply(chart)
	in.want(passwordField, "by-hand")
	in.wantChanged(first, passwordField, podsSum)

	in = newInstalled(t)
	in.installByHelm(chart)
	first = in.fields()
	in.apply(chart)
	in.wantChanged(first)
}

func TestObjectThatIsMadeOnlyWhileMissingStays(t *testing.T) {
	chart := chartText{
		"values.yaml": "wanted: true", "settings": settingsText("c", "a: b"),
		"secret":  `{{ if and .Values.wanted (not (lookup "v1" "Secret" "ns" "s")) }}` + secretText("s", drawnPassword) + "{{ end }}",
		"account": `{{ if not (lookup "v1" "ServiceAccount" "ns" "a") }}{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}{{ end }}`,
	}
	for _, byHelm := range []bool{false, true} {
		in := newInstalled(t)
		if byHelm {
			in.installByHelm(chart)
		} else {
			in.apply(chart)
		}
		password := in.field(passwordField)
		for _, set := range []string{"", "a=b"} {
			in.apply(chart, set)
			in.want(passwordField, password)
			in.want("ServiceAccount/a .kind", "ServiceAccount")
		}
		if in.apply(chart, "wanted=false"); in.live["Secret/s"] != nil {
			t.Error("the Secret is there though it is not wanted")
		}
	}

	in := newInstalled(t)
	in.live["Secret/s"] = mustDecode(t, secretText("s", "password: theirs")).Documents[0].Object
	for _, document := range in.begin(chart).Documents {
		if object.KindOf(document.Object) == object.Secret {
			t.Error("the release has taken another's Secret")
		}
	}
}

func TestLookupFollowsAnothersObject(t *testing.T) {
	in, chart := newInstalled(t), chartText{"settings": settingsText("c", `a: {{ dig "data" "a" "none" (lookup "v1" "ConfigMap" "ns" "other") }}`)}
	in.apply(chart)
	in.want("ConfigMap/c .data.a", "none")
	in.live["ConfigMap/other"] = mustDecode(t, settingsText("other", "a: found")).Documents[0].Object
	loaded := in.begin(chart)
	if got := object.String(loaded.Documents[0].Object.Object, "data", "a"); got != "found" || loaded.Chart.Lookups[0].Name != "other" {
		t.Errorf("got %q, after the lookups %v", got, loaded.Chart.Lookups)
	}
}
