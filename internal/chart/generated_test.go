package chart_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/bcrypt"
)

const (
	drawnPassword = `password: {{ .Values.password | default (randAlphaNum 20) | quote }}`
	drawnToken    = `token: {{ randAlphaNum 20 | quote }}`
	passwordField = "Secret/s .data.password"
)

// generatingCalls has a call of each function that draws on randomness or the clock.
var generatingCalls = []string{
	`randAlpha 20`, `randAlphaNum 20`, `randAscii 20`, `randBytes 20`, `randNumeric 20`, `uuidv4`, `randInt 0 1000000000`,
	`shuffle "abcdefghijklmnopqrstuvwxyz"`, `bcrypt "a"`, `htpasswd "a" "b"`, `encryptAES "a" "b"`, `genPrivateKey "ecdsa"`,
	`now`, `now | date "15:04:05"`, `now | unixEpoch`, `dateInZone "15:04:05" now "UTC"`, `date "15:04:05" ""`, `ago 0`,
	`dateInZone "15:04:05" "" "UTC"`, `date_in_zone "15:04:05" "" "UTC"`, `durationRound (toDate "2006-01-02" "2000-01-01")`,
	`(genCA "a" 90).Cert`, `(genSelfSignedCert "a" nil nil 90).Cert`, `(genCAWithKey "a" 90 (genPrivateKey "ecdsa")).Cert`,
	`(genSelfSignedCertWithKey "a" nil nil 90 (genPrivateKey "ecdsa")).Cert`,
	`(genSignedCert "a" nil nil 90 (genCAWithKey "a" 90 (genPrivateKey "ecdsa"))).Cert`,
	`tpl "{{ randAlphaNum 20 }}" .`, `randAlphaNum 20 | sha256sum`, `randAlphaNum 20 | lower | b64enc`,
}

// inFakeTime runs a subtest, side by side with others, on a clock that moves only when it sleeps.
func inFakeTime(t *testing.T, name string, test func(*installed)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Minute)
			test(newInstalled(t))
		})
	})
}

func TestGeneratedValueStaysThroughAnUpgradeAndATakeOver(t *testing.T) {
	for _, call := range generatingCalls {
		chart := chartText{"secret": secretText("s", "value: {{ "+call+" | quote }}"), "pods": podsText(sumOfSecret)}
		inFakeTime(t, call, func(in *installed) {
			in.installByHelm(chart)
			helms := in.fields()
			time.Sleep(25*time.Hour + time.Minute)
			in.apply(chart)
			in.wantChanged(helms)
			time.Sleep(25*time.Hour + time.Minute)
			in.apply(chart.with(chartText{"settings": settingsText("more", "a: b")}))
			in.wantChanged(helms)

			other := newInstalled(in.TB)
			if other.apply(chart); other.field("Secret/s .data.value") == helms["Secret/s .data.value"] {
				in.Error("another install has the same value")
			}
		})
	}
}

func TestPasswordStaysWhenALaterChartMovesItsCall(t *testing.T) {
	const inFile = "file: |\n    user: a\n    password: {{ randAlphaNum 20 }}"
	plain := chartText{"secret": secretText("s", drawnPassword, drawnToken)}
	for name, test := range map[string]struct {
		first, next chartText
		// at is where the next chart has the password.
		at string
	}{
		"a call before it":  {plain, chartText{"secret": secretText("s", "a: {{ randAlphaNum 20 }}", drawnPassword, drawnToken)}, passwordField},
		"another order":     {plain, chartText{"secret": secretText("s", drawnToken, drawnPassword)}, passwordField},
		"one call fewer":    {chartText{"secret": secretText("s", drawnToken, drawnPassword)}, chartText{"secret": secretText("s", drawnPassword)}, passwordField},
		"another file":      {plain, chartText{"templates/db/auth.yaml": secretText("s", drawnToken, drawnPassword)}, passwordField},
		"another function":  {plain, chartText{"secret": secretText("s", "password: {{ randAscii 64 | quote }}")}, passwordField},
		"a Secret above it": {plain, chartText{"secret": secretText("t", drawnPassword) + "---\n" + plain["secret"]}, passwordField},
		"a helper": {plain, chartText{
			"templates/_a.tpl": `{{ define "pw" }}{{ randAlphaNum 20 }}{{ end }}`,
			"secret":           secretText("s", drawnToken, `password: {{ include "pw" . }}`),
		}, passwordField},
		"a subchart": {plain, chartText{
			"charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "charts/db/templates/a.yaml": plain["secret"],
		}, passwordField},
		"a line of a file": {
			chartText{"secret": secretText("s", inFile)},
			chartText{"secret": secretText("s", strings.Replace(inFile, "user: a", "salt: {{ randAlphaNum 20 }}", 1))}, "Secret/s .data.file",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := newInstalled(t)
			in.apply(test.first)
			password := in.fields()[passwordField]
			if _, inFile, found := strings.Cut(in.fields()["Secret/s .data.file"], "password: "); found {
				password = "password: " + inFile
			}
			in.apply(test.next)
			for name, text := range in.fields() {
				if strings.HasSuffix(text, password) != (name == test.at) {
					t.Errorf("the password was %q, and %s is %q", password, name, text)
				}
			}
		})
	}
}

func TestUsersInOneFileKeepTheirPasswordsWhenTheListChanges(t *testing.T) {
	for _, item := range []string{"user {{ . }} on >{{ randAlphaNum 20 }}", "- name: {{ . }}\n      password: {{ randAlphaNum 20 }}"} {
		in := newInstalled(t)
		chart := chartText{"secret": secretText("s", "file: |", "{{- range .Values.users }}", "  "+item, "{{- end }}")}
		in.apply(chart, "users={bob,eve}")
		first := in.field("Secret/s .data.file")
		if in.apply(chart, "users={ann,bob,eve}"); !strings.HasSuffix(in.field("Secret/s .data.file"), first) {
			t.Errorf("%q has become %q", first, in.field("Secret/s .data.file"))
		}
		if in.apply(chart, "users={eve}"); !strings.HasSuffix(first, in.field("Secret/s .data.file")) {
			t.Errorf("%q has become %q", first, in.field("Secret/s .data.file"))
		}
	}
}

func TestGivenValueWinsAndStaysOnceItIsLeftOut(t *testing.T) {
	for name, line := range map[string]string{
		"default":       drawnPassword,
		"if":            `password: {{ if .Values.password }}{{ .Values.password }}{{ else }}{{ randAlphaNum 20 }}{{ end }}`,
		"in an address": `password: {{ printf "db://app:%s@db/name" (.Values.password | default (randAlphaNum 20)) | quote }}`,
		"in a disguise": `password: {{ .Values.password | default (randAlphaNum 20) | sha256sum }}`,
	} {
		t.Run(name, func(t *testing.T) {
			in, chart := newInstalled(t), chartText{"secret": secretText("s", line, drawnToken), "pods": podsText(sumOfSecret)}
			in.apply(chart)
			generated := in.fields()
			in.apply(chart, "password=given")
			in.wantChanged(generated, passwordField, podsSum)
			given := in.fields()
			in.apply(chart)
			in.wantChanged(given)
		})
	}
}

func TestHashFollowsItsPassword(t *testing.T) {
	in, chart := newInstalled(t), chartText{"secret": secretText("s", `hash: {{ htpasswd "user" .Values.password | quote }}`)}
	in.installByHelm(chart, "password=zero")
	for _, password := range []string{"one", "two"} {
		in.apply(chart, "password="+password)
		must(t, bcrypt.CompareHashAndPassword([]byte(strings.TrimPrefix(in.field("Secret/s .data.hash"), "user:")), []byte(password)))
	}
}

func TestChecksumIsThatOfTheAppliedSecret(t *testing.T) {
	for _, dot := range []string{".", `(dict "Values" .Values)`, "(omit . \"Template\")", `(dict "Values" .Values "Template" (dict))`} {
		in := newInstalled(t)
		in.apply(chartText{"secret": secretText("s", drawnPassword), "pods": podsText(strings.Replace(sumOfSecret, " . ", " "+dot+" ", 1))})
		applied := secretText("s", fmt.Sprintf("password: %q", in.field(passwordField)))
		in.want(podsSum, fmt.Sprintf("%x", sha256.Sum256([]byte(applied))))
	}
}

func TestAliasesOfASubchartHavePasswordsOfTheirOwn(t *testing.T) {
	in := newInstalled(t)
	in.apply(chartText{
		"Chart.yaml":                 appChartFile + "dependencies: [{name: db, version: 1.0.0, alias: a}, {name: db, version: 1.0.0, alias: b}]",
		"charts/db/Chart.yaml":       "{apiVersion: v2, name: db, version: 1.0.0}",
		"charts/db/templates/a.yaml": secretText("{{ .Chart.Name }}", drawnPassword),
	})
	if in.field("Secret/a .data.password") == in.field("Secret/b .data.password") {
		t.Error("both have one password")
	}
}

func TestOrderOfKeysAndZoneOfDatesAreFixed(t *testing.T) {
	in := newInstalled(t)
	in.apply(chartText{"settings": settingsText("c",
		`keys: {{ keys .Values | join "" }}`, `values: {{ values .Values | join "" }}`, `date: {{ date "15:04 MST" 60 | quote }}`,
	)}, "e=t,d=s,c=r,b=q,a=p")
	in.want("ConfigMap/c .data.keys", "abcde")
	in.want("ConfigMap/c .data.values", "pqrst")
	in.want("ConfigMap/c .data.date", "00:01 UTC")
}

func TestReleaseChangesOnlyWithTheInputs(t *testing.T) {
	in, chart := newInstalled(t), chartText{"settings": settingsText("c",
		`release: "{{ with .Release }}{{ .Name }} {{ .Namespace }} {{ .Service }} {{ .Revision }} {{ .IsInstall }} {{ .IsUpgrade }}{{ end }}"`)}
	in.apply(chart)
	in.want("ConfigMap/c .data.release", "app ns Helm 1 true false")
	in.apply(chart, "a=b")
	in.want("ConfigMap/c .data.release", "app ns Helm 2 false true")
}
