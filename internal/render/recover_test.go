package render

import (
	"strings"
	"testing"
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
