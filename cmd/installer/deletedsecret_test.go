package main

import (
	"strings"
	"testing"
)

func (s *guarded) deleteDB() { s.Check(s.Client.Delete(s.Context(), s.Object(secret("db", "")))) }

// readBackOr has a password that an install draws. An upgrade looks it up, and takes a fallback if it is not there.
func readBackOr(fallback string) string {
	return `{{ $name := .Values.name | default "db" }}{{ $password := "" }}{{ if .Release.IsInstall }}{{ $password = randAlphaNum 20 }}
{{ else }}{{ $password = lookup "v1" "Secret" .Release.Namespace $name | dig "data" "password" "" | b64dec | default "` + fallback + `" }}{{ end }}
{apiVersion: v1, kind: Secret, metadata: {name: {{ $name }} }, stringData: {user: application, password: "{{ $password }}"}}`
}

func TestDeletedSecretComesBackWithItsPassword(t *testing.T) {
	s := newPlain(t)
	s.writeChart(levelled, readBackOr(""))
	s.run(0, "apply"+chartHere)
	password := s.key("db", "password")
	for range 2 {
		s.deleteDB()
		s.run(0, "apply --set x=1"+chartHere)
		s.wantKey("db", "password", password)
	}
}

func TestKeyIsNotCreatedWithoutItsGeneratedValue(t *testing.T) {
	for _, fallback := range []string{"", "changeme"} {
		s := newPlain(t)
		s.writeChart(levelled, readBackOr(fallback))
		s.run(0, "apply"+chartHere)
		s.refusesTo("apply --set name=other"+chartHere, "generated-value-unclear", "Secret/NAME/other")
		s.run(0, "apply --set x=1"+chartHere)
		s.edit(secret("db", ""), `[{"op": "remove", "path": "/data/password"}]`)
		s.refusesTo("apply --set x=1"+chartHere, "generated-value-unclear", "data.password is missing")
		s.rotate("putBackByHand1")
		s.run(0, "apply --set x=1"+chartHere)
		s.wantKey("db", "password", "putBackByHand1")
	}
}

func TestSecretIsNotCreatedWithoutAKeyThatOnlyAnInstallRenders(t *testing.T) {
	s := newPlain(t)
	s.writeChart(levelled, strings.Replace(passwordOfTheInstall(""), "name: db", `name: {{ .Values.name | default "db" }} `, 1))
	s.run(0, "apply"+chartHere)
	password := s.key("db", "password")
	s.refusesTo("apply --set name=other"+chartHere, "generated-value-unclear", "Secret/NAME/other")
	s.edit(secret("db", ""), `[{"op": "remove", "path": "/data/password"}]`)
	s.refusesTo("apply --set x=1"+chartHere, "generated-value-unclear", "that last wrote it")
	s.run(0, "apply"+chartHere)
	s.configure(`releases: [{name: app, namespace: NAME, sources: [{ref: chart, values: {x: 1}}],
  ignore: [{target: {kind: Secret, name: db}, paths: [/data/password]}]}]`)
	s.run(0, "apply -c installer.yaml")
	s.deleteDB()
	s.refusesTo("apply -c installer.yaml", "generated-value-unclear", "that last wrote it")
	s.run(0, "rollback app")
	s.wantKey("db", "password", password)
	s.run(0, "apply --set x=2 --skip-check generated-value-unclear"+chartHere)
	s.run(0, "apply --set x=2"+chartHere, "nothing to do")
}

func TestGivenValueDoesNotComeBackWithADeletedSecret(t *testing.T) {
	const token = `token: "{{ .Values.token | default (lookup "v1" "Secret" .Release.Namespace "db" | dig "data" "token" "" | b64dec) }}"`
	s := newPlain(t)
	s.writeChart(strings.Replace(readBackOr(""), "user: application", token, 1))
	s.run(0, "apply --set token=revoked123"+chartHere)
	password := s.key("db", "password")
	s.deleteDB()
	s.run(0, "apply"+chartHere)
	s.wantKey("db", "token", "")
	s.wantKey("db", "password", password)
	s.run(0, "apply"+chartHere, "nothing to do")
}

func TestDeletedSecretIsNotWrittenWithoutAValueThatIsStillGiven(t *testing.T) {
	for name, test := range map[string]struct {
		fallback, given string
		comesBack       bool
	}{
		"the same value":            {"", "given12345", true},
		"another value":             {"", "other12345", false},
		"the same, with a fallback": {"changeme", "given12345", false},
		"another, with a fallback":  {"changeme", "other12345", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			s.writeChart(levelled, strings.Replace(readBackOr(test.fallback), "randAlphaNum 20", ".Values.password", 1))
			s.run(0, "apply --set password=given12345"+chartHere)
			s.run(0, "apply --set x=1,password=given12345"+chartHere)
			s.deleteDB()
			again := "apply --set x=1,password=" + test.given + chartHere
			if !test.comesBack {
				s.refusesTo(again, "generated-value-unclear", "data.password is missing")
				return
			}
			s.run(0, again)
			s.wantKey("db", "password", test.given)
			s.run(0, again, "nothing to do")
		})
	}
}

func TestDeletedSecretComesBackWithItsFixedKeys(t *testing.T) {
	s := newPlain(t)
	s.writeChart(levelled, `{apiVersion: v1, kind: Secret, metadata: {name: db}, data:
  {{ if .Release.IsInstall }} {password: {{ randAlphaNum 20 | b64enc }}, user: {{ b64enc "application" }} }
  {{ else }} {{ (lookup "v1" "Secret" .Release.Namespace "db").data | default dict | toJson }} {{ end }} }`)
	s.run(0, "apply"+chartHere)
	password := s.key("db", "password")
	s.run(0, "apply --set x=1"+chartHere)
	s.deleteDB()
	s.run(0, "apply --set x=1"+chartHere)
	s.wantKey("db", "password", password)
	s.wantKey("db", "user", "application")
}

func TestDeletedSecretComesBackWithoutAKeyThatIsSwitchedOff(t *testing.T) {
	s := newPlain(t)
	s.writeChart(strings.Replace(readBackOr(""), "user: application,", ` {{ if not .Values.off }} cookie: "{{ randAlphaNum 20 }}", {{ end }}`, 1))
	s.run(0, "apply"+chartHere)
	password := s.key("db", "password")
	s.deleteDB()
	s.run(0, "apply --set off=true"+chartHere)
	s.wantKey("db", "password", password)
	s.wantKey("db", "cookie", "")
}

func TestMissingKeyIsFoundWhereAnInstallNeedsMoreValues(t *testing.T) {
	const guard = `{{ if .Release.IsInstall }}{{ $_ := required "give it" .Values.mail }}{{ end }}`
	for _, template := range []string{readBackOr("changeme"), strings.Replace(passwordOfTheInstall(""), "name: db", `name: {{ .Values.name | default "db" }} `, 1)} {
		s := newPlain(t)
		s.writeChart(levelled, guard, template)
		s.run(0, "apply --set mail=a"+chartHere)
		s.refusesTo("apply --set name=other"+chartHere, "Secret/NAME/other", "data.password is missing")
		s.deleteDB()
		s.refusesTo("apply --set x=1"+chartHere, "Secret/NAME/db", "data.password is missing")
		s.run(0, "apply --set x=1 --skip-check generated-value-unclear"+chartHere)
		s.run(0, "apply --set x=2"+chartHere)
	}
}
