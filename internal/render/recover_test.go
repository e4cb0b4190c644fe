package render

import (
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
)

func TestGeneratedValuesAreReadFromLiveObjects(t *testing.T) {
	const draw = "{{- $a := randAlphaNum 20 }}{{ $b := randAlphaNum 20 }}\n"
	for name, lines := range map[string][]string{
		"whole keys":         {"a: {{ $a }}", "b: {{ $b }}"},
		"an address":         {"url: db://{{ $a }}:{{ $b }}@host/name"},
		"lines of a file":    {"file: |", "  a = {{ $a }}", "  other = 1", "  b = {{ $b }}"},
		"lines that look so": {"file: |", "  key: {{ $a }}", "  key: {{ $b }}"},
		"encoded once more":  {"a: {{ b64enc $a }}", `b: {{ printf "user:%s" $b | b64enc }}`},
		"JSON":               {`file: {{ dict "a" $a "b" $b | toJson | quote }}`},
	} {
		t.Run(name, func(t *testing.T) {
			in := newInstalled(t)
			chart := chartText{"secret": draw + secretText("s", lines...), "pods": podsText(sumOfSecret)}
			in.installByHelm(chart)
			helms := in.fields()
			if loaded := in.apply(chart); len(loaded.Chart.Inherited) > 0 {
				t.Errorf("these were not traced to their calls: %v", loaded.Chart.Inherited)
			}
			in.wantChanged(helms)
			// A field that a later chart adds has the same value.
			in.apply(chartText{"secret": chart["secret"] + "---\n" + secretText("t", "a: {{ $a }}")})
			in.wantChanged(helms)
			found := false
			for _, text := range helms {
				found = found || strings.Contains(text+withoutBase64(text), in.field("Secret/t .data.a"))
			}
			if !found {
				t.Error("the new field has a value that Helm had not made")
			}
		})
	}
}

func TestInheritedChecksumGoesOnceTheContentChanges(t *testing.T) {
	chart := chartText{
		"secret": secretText("s", "password: {{ randAlphaNum 20 | sha256sum }}", "level: {{ .Values.level }}"), "pods": podsText(sumOfSecret),
	}
	for _, atOnce := range []bool{false, true} {
		in := newInstalled(t)
		in.installByHelm(chart, "level=info")
		helms := in.fields()
		if !atOnce {
			in.apply(chart, "level=info")
			in.wantChanged(helms)
		}
		in.apply(chart, "level=debug")
		in.wantChanged(helms, "Secret/s .data.level", podsSum)
	}
}

func TestDisguisedValueInAFileLeavesTheOtherLinesFree(t *testing.T) {
	in := newInstalled(t)
	chart := chartText{"secret": secretText("s", "file: |", "  level: {{ .Values.level }}", "  key: {{ randAlphaNum 20 | upper }}")}
	in.installByHelm(chart, "level=info")
	helms := in.field("Secret/s .data.file")
	in.apply(chart, "level=info")
	in.apply(chart, "level=debug")
	in.want("Secret/s .data.file", strings.Replace(helms, "info", "debug", 1))
}

func TestGivenValueWinsOverALiveOne(t *testing.T) {
	in, chart := newInstalled(t), chartText{"secret": secretText("s", drawnPassword, drawnToken), "pods": podsText(sumOfSecret)}
	in.installByHelm(chart)
	helms := in.fields()
	in.apply(chart, "password=given")
	in.wantChanged(helms, passwordField, podsSum)
}

func TestInheritedChecksumIgnoresHandEdits(t *testing.T) {
	const password, level = "password: {{ randAlphaNum 20 | sha256sum }}", "level: {{ .Values.level }}"
	before := chartText{"secret": secretText("s", password, level, "old: key"), "pods": podsText(sumOfSecret)}
	for name, test := range map[string]struct {
		chart chartText
		set   string
		rolls bool
	}{
		"the same values": {before, "level=info", false},
		"another value":   {before, "level=info,unused=1", false},
		"other content":   {before, "level=debug", true},
		"a dropped key":   {before.with(chartText{"secret": secretText("s", password, level)}), "level=info", true},
	} {
		in := newInstalled(t)
		in.installByHelm(before, "level=info")
		in.cluster.Helm = &object.HelmRelease{Manifests: []string{secretText("s", "password: any", "level: info", "old: key")}}
		sum := in.field(podsSum)
		in.edit("Secret/s", ".data.level", "edited")
		if in.apply(test.chart, test.set); (in.field(podsSum) != sum) != test.rolls {
			t.Errorf("%s: the checksum was %s, and is %s", name, sum, in.field(podsSum))
		}
	}
}
