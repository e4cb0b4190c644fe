package chart_test

import (
	"encoding/base64"
	"maps"
	"strings"
	"testing"
	"time"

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
				plain, _ := base64.StdEncoding.DecodeString(text)
				found = found || strings.Contains(text+string(plain), in.field("Secret/t .data.a"))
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

func TestTakeOverKeepsWhatIsGeneratedAndFollowsWhatIsBesideIt(t *testing.T) {
	const host, lower = "  host: {{ .Values.host }}", "{{- $p := randAlphaNum 20 | lower }}"
	for name, lines := range map[string][]string{
		"an address":             {"url: db://user:{{ randAlphaNum 20 }}@{{ .Values.host }}/name"},
		"another user":           {"url: db://{{ .Values.host }}-{{ .Values.user }}:{{ randAlphaNum 20 }}@host"},
		"JSON":                   {`file: {{ dict "host" .Values.host "p" (randAlphaNum 20) | toJson | quote }}`},
		"values that touch":      {"p: {{ randAlpha 8 }}{{ randNumeric 4 }}{{ randAlphaNum 8 }}"},
		"a disguise in a file":   {"file: |", host, "  key: {{ randAlphaNum 20 | upper }}"},
		"a short disguise":       {"file: |", host, "  key: {{ randAlphaNum 6 | upper }}"},
		"one plain and one not":  {"file: |", "  a: {{ randAlphaNum 20 }}", host, "  b: {{ randAlphaNum 20 | b64enc }}"},
		"two disguises":          {"file: |", "  a: {{ randAlphaNum 20 | b64enc }}", host, "  b: {{ randAlphaNum 20 | sha256sum }}"},
		"one disguise twice":     {lower, "file: |", "  a: {{ $p }}", host, "  b: {{ $p }}"},
		"a disguised address":    {lower, "p: {{ $p }}", "url: db://user:{{ $p }}@{{ .Values.host }}/name"},
		"an indented key":        {"file: |", `  key: |{{ genPrivateKey "ecdsa" | nindent 6 }}`, host},
		"the hash of a lost one": {lower, "p: {{ $p }}", `auth: {{ htpasswd "user" $p | quote }}`},
	} {
		for _, steps := range [][]string{{"old", "new"}, {"new"}} {
			t.Run(name+" "+steps[0], func(t *testing.T) {
				t.Parallel()
				in, chart := newInstalled(t), chartText{"secret": secretText("s", lines...)}
				in.installByHelm(chart, "host=old.test,user=old.test_old")
				helms := in.fields()
				for _, step := range steps {
					in.apply(chart, strings.ReplaceAll("host=old.test,user=old.test_old", "old", step))
					for field, text := range helms {
						in.want(field, strings.NewReplacer("old.test_old", step+".test_"+step, "old.test", step+".test").Replace(text))
					}
				}
			})
		}
	}
}

func TestDisguisedValueStaysInPodsWhoseChecksumChanges(t *testing.T) {
	in := newInstalled(t)
	chart := chartText{"secret": "{{- $p := randAlphaNum 20 | lower }}\n" + secretText("s", "p: {{ $p }}", "level: {{ .Values.level }}") +
		"---\n" + podsText("print $p .Values.level | sha256sum") + "        own: {{ $p }}\n"}
	in.installByHelm(chart, "level=info")
	helms := in.fields()
	in.apply(chart, "level=debug")
	in.wantChanged(helms, "Secret/s .data.level", podsSum)
}

func TestGeneratedNameIsReadFromHelmsRecord(t *testing.T) {
	for _, suffix := range []string{"randNumeric 8", "randAlphaNum 5 | lower", `now | date "20060102150405"`} {
		inFakeTime(t, suffix, func(in *installed) {
			chart := chartText{"secret": "{{- $name := print `s-` (" + suffix + ") }}\n" + secretText("{{ $name }}", drawnPassword) +
				"---\n" + secretText("s-fixed", drawnToken) + "---\n" + podsText("$name")}
			in.installByHelm(chart)
			helms := in.fields()
			manifests := []string{secretText(helms[podsSum], "password: any"), secretText("s-fixed", "token: any")}
			in.cluster.Helm = &object.HelmRelease{Manifests: manifests}
			time.Sleep(time.Hour)
			if in.apply(chart); !maps.Equal(in.fields(), helms) {
				in.Errorf("got %v, want %v", in.fields(), helms)
			}
		})
	}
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

// A time is printed without the zeros at the end of its fraction, so its length depends on the instant.
func TestTimeAsHelmPrintsItStays(t *testing.T) {
	for _, helms := range []string{"2026-01-02 03:04:05.6 +0100 CET m=+0.071", "2026-01-02 03:04:05.678 +0000 UTC m=+0.071"} {
		for fraction := time.Nanosecond; fraction <= time.Second; fraction *= 10 {
			inFakeTime(t, helms+" after "+fraction.String(), func(in *installed) {
				time.Sleep(fraction)
				chart := chartText{"settings": settingsText("c", "made: {{ now | quote }}"), "pods": podsText("now")}
				in.installByHelm(chart)
				in.edit("ConfigMap/c", ".data.made", helms)
				in.edit("Deployment/app", ".spec.template.metadata.annotations.sum", helms)
				before := in.fields()
				in.apply(chart)
				in.wantChanged(before)
			})
		}
	}
}

func TestValueOfWhichOnlyHashesAreKnownGetsNoNewOne(t *testing.T) {
	hashes := "{{ $p := randAlphaNum 20 }}" + settingsText("c", "sum: {{ sha1sum $p }}") + "---\n" + secretText("s", "sum: {{ sha256sum $p }}")
	in := newInstalled(t)
	in.installByHelm(chartText{"all": hashes})
	helms := in.fields()
	in.wantUnclear(chartText{"all": hashes + "  other: {{ sha512sum $p }}"}, "", "ConfigMap/ns/c:sum")
	in.apply(chartText{"all": hashes})
	in.wantChanged(helms)
}

// A line of PEM that holds nothing but a long name is itself text in base64.
func TestCertificateWithALongNameStays(t *testing.T) {
	draw := `{{ $c := genSignedCert "a" nil (list "` + strings.Repeat("long-name.", 12) + `test") 365 (genCA "ca" 365) }}` + "\n"
	in, chart := newInstalled(t), chartText{"secret": draw + secretText("s", "tls.crt: {{ quote $c.Cert }}", "tls.key: {{ quote $c.Key }}")}
	in.installByHelm(chart)
	helms := in.fields()
	in.apply(chart)
	in.wantChanged(helms)
}
