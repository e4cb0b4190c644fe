package main

import (
	"cmp"
	"encoding/base64"
	"strings"
	"testing"
)

const levelled = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {level: info, x: "{{ .Values.x }}"}}`

func passwordOfTheInstall(otherwise string) string {
	return `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: application,
  {{ if .Release.IsInstall }} password: "{{ randAlphaNum 20 }}" {{ else }} ` + otherwise + ` {{ end }} }}`
}

func TestValueThatOnlyAnInstallDrawsIsNotDropped(t *testing.T) {
	for name, test := range map[string]struct {
		otherwise string
		lost      []string
	}{
		"dropped":                   {"", nil},
		"emptied":                   {`password: ""`, nil},
		"dropped, with no state":    {"", []string{"record", "blob"}},
		"emptied, with no state":    {`password: ""`, []string{"record", "blob"}},
		"dropped, with no revision": {"", []string{"blob"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			s.writeChart(levelled, passwordOfTheInstall(test.otherwise))
			s.run(0, "apply"+chartHere)
			password := s.key("db", "password")
			s.lose(test.lost...)
			s.refusesTo("apply --set x=1"+chartHere, "generated-value-unclear", "only at an install", "/data/password")
			s.configure(`releases: [{name: app, namespace: NAME, sources: [{ref: chart, values: {x: 1}}],
  ignore: [{target: {kind: Secret, name: db}, paths: [/data/password]}]}]`)
			s.run(0, "apply -c installer.yaml")
			s.run(0, "apply -c installer.yaml", "nothing to do")
			s.wantKey("db", "password", password)
			s.refusesTo("apply --set x=1"+chartHere, "generated-value-unclear")
		})
	}
}

func TestAnyWayToDrawOnlyAtAnInstallIsFound(t *testing.T) {
	const own = `(lookup "v1" "Secret" .Release.Namespace "db")`
	for name, test := range map[string]struct{ condition, guard string }{
		"by the revision":                 {"eq .Release.Revision 1", ""},
		"by a lookup":                     {"not " + own, ""},
		"by a list":                       {`not (lookup "v1" "Secret" .Release.Namespace "" | toJson | contains "\"db\"")`, ""},
		"an install needs an empty place": {".Release.IsInstall", "{{ if and .Release.IsInstall " + own + ` }}{{ fail "in the way" }}{{ end }}`},
		"an install needs more values":    {".Release.IsInstall", `{{ if .Release.IsInstall }}{{ $_ := required "give it" .Values.mail }}{{ end }}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			s.writeChart(levelled, test.guard, strings.Replace(passwordOfTheInstall(""), ".Release.IsInstall", test.condition, 1))
			s.run(0, "apply --set mail=a"+chartHere)
			s.refusesTo("apply --set x=1"+chartHere, "generated-value-unclear", "only at an install")
			s.run(0, "apply --set x=1 --skip-check generated-value-unclear"+chartHere)
		})
	}
}

// readBack sets $password to what an install draws, and an upgrade looks up.
func readBack(draw string) string {
	return `{{ $password := "" }}{{ if .Release.IsInstall }}{{ $password = ` + draw + ` }}
{{ else }}{{ $password = (lookup "v1" "Secret" .Release.Namespace "db").data.password | b64dec }}{{ end }}
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ $password }}"}}`
}

func clientWith(text string) string {
	return `{apiVersion: v1, kind: Secret, metadata: {name: client}, stringData: {url: "` + text + `"}}`
}

const address = "db://app:{{ $password }}@{{ .Values.host }}"

func TestKeyThatIsBuiltFromAKeptPasswordMayChange(t *testing.T) {
	for name, test := range map[string]struct {
		draw, more string
		lost       []string
	}{
		"as it is drawn":           {draw: "randAlphaNum 20"},
		"transformed":              {draw: "randAlphaNum 20 | sha256sum | trunc 24"},
		"with no state":            {draw: "randAlphaNum 20", lost: []string{"record", "blob"}},
		"with no revision":         {draw: "randAlphaNum 20", lost: []string{"blob"}},
		"beside a word that moves": {draw: "randAlphaNum 20", more: "?new={{ .Release.IsInstall }}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			s.writeChart(readBack(test.draw), clientWith(address+test.more))
			s.run(0, "apply --set host=one"+chartHere)
			password := s.key("db", "password")
			for _, host := range []string{"two", "three"} {
				s.lose(test.lost...)
				s.run(0, "apply --set host="+host+chartHere)
				s.wantKey("client", "url", "db://app:"+password+"@"+host+strings.Replace(test.more, "{{ .Release.IsInstall }}", "false", 1))
			}
		})
	}
}

func TestOtherLookupsAndDrawsDoNotExcuseALostValue(t *testing.T) {
	const second = " admin={{ if .Release.IsInstall }}{{ randAlphaNum 20 }}{{ else }}changeme{{ end }}"
	for name, templates := range map[string][]string{
		"another object is looked up":   {`{{ $_ := lookup "v1" "ConfigMap" .Release.Namespace "a" }}` + passwordOfTheInstall("password: changeme")},
		"its own Secret is looked up":   {`{{ $_ := lookup "v1" "Secret" .Release.Namespace "db" }}` + passwordOfTheInstall("password: changeme")},
		"the key has a value read back": {readBack("randAlphaNum 20"), clientWith(address + second)},
		"it is transformed":             {clientWith("session={{ randAlphaNum 20 }} admin={{ if .Release.IsInstall }}{{ randAlphaNum 20 | sha256sum | trunc 20 }}{{ end }}")},
		"it is a number":                {clientWith("at={{ now | unixEpoch }} pin={{ if .Release.IsInstall }}{{ randInt 100000 999999 }}{{ end }}")},
		"it is in a list":               {`{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, finalizers: [a.test/a, a.test/{{ if .Release.IsInstall }}{{ randAlpha 20 | lower }}{{ else }}b{{ end }}]}}`},
		"another key has a copy":        {passwordOfTheInstall(`password: changeme, last: "{{ (lookup "v1" "Secret" .Release.Namespace "db").data.password | b64dec }}"`)},
		"it is in a hook":               {asHook(passwordOfTheInstall("password: changeme"), "pre-install,pre-upgrade")},
		"it is in no key":               {`{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, annotations: {login: "` + second + `"}}}`},
		"the key has a value drawn too": {clientWith("session={{ randAlphaNum 20 }}" + second)},
	} {
		for _, lost := range [][]string{nil, {"record", "blob"}} {
			t.Run(name, func(t *testing.T) {
				s := newPlain(t)
				s.writeChart(append(templates, levelled)...)
				s.run(0, "apply"+chartHere)
				s.lose(lost...)
				s.refusesTo("apply --set x=1"+chartHere, "generated-value-unclear")
			})
		}
	}
}

func TestValueThatWasReadBackIsNotLostToALaterChart(t *testing.T) {
	s := newPlain(t)
	s.writeChart(levelled, readBack("randAlphaNum 20"))
	s.run(0, "apply"+chartHere)
	s.run(0, "apply --set x=1"+chartHere)
	s.writeChart(levelled, passwordOfTheInstall("password: changeme"))
	s.refusesTo("apply --set x=1"+chartHere, "generated-value-unclear", "only at an install")
}

func whileMissing(otherwise string) string {
	return strings.Replace(passwordOfTheInstall(otherwise), ".Release.IsInstall", `not (lookup "v1" "Secret" .Release.Namespace "db")`, 1)
}

func TestHandEditBesideAValueDoesNotCostIt(t *testing.T) {
	s := newPlain(t)
	s.writeChart(whileMissing(""))
	s.run(0, "apply"+chartHere)
	s.edit(secret("db", ""), `[{"op": "replace", "path": "/data/user", "value": "cm9vdA=="}]`)
	s.refusesTo("apply"+chartHere, "generated-value-unclear", "/data/password")
}

func TestReinstallDoesNotOverwriteAKeptValue(t *testing.T) {
	for _, template := range []string{whileMissing(""), whileMissing("password: changeme"), asHook(whileMissing("password: changeme"), "pre-install")} {
		s := newPlain(t)
		s.writeChart(levelled, template)
		s.run(0, "apply"+chartHere)
		s.run(0, "uninstall app")
		s.refusesTo("apply"+chartHere, "generated-value-unclear", "/data/password")
	}
}

func TestRenamedKeyDoesNotHideALostValue(t *testing.T) {
	s := newPlain(t)
	s.writeChart(passwordOfTheInstall("password: changeme"))
	s.run(0, "apply"+chartHere)
	s.writeChart(strings.ReplaceAll(passwordOfTheInstall("password: changeme"), "password:", "pw:"))
	s.refusesTo("apply"+chartHere, "generated-value-unclear", "/data/password")
}

func asHook(template, events string) string {
	return strings.Replace(template, "name: db", `name: db, annotations: {helm.sh/hook: "`+events+`"}`, 1)
}

const readBackOrDraw = `{{ $live := lookup "v1" "Secret" .Release.Namespace "db" | dig "data" "password" "" | b64dec }}
{{ $password := .Values.password | default $live }}{{ if not $password }}{{ $password = randAlphaNum 20 }}{{ end }}
`

// writeReadingChart has a password that is given, looked up or drawn, and three copies of it.
func (s *guarded) writeReadingChart() {
	s.writeChart(readBackOrDraw+`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ $password }}", url: "`+address+`"}}`, clientWith(address),
		`{apiVersion: v1, kind: Secret, metadata: {name: binding}, stringData: {password: "{{ $password }}", sum: "{{ sha256sum $password }}"}}`)
}

func (s *guarded) rotate(password string) {
	s.edit(secret("db", ""), `[{"op": "replace", "path": "/data/password", "value": "`+base64.StdEncoding.EncodeToString([]byte(password))+`"}]`)
}

func TestCopiesFollowAValueThatIsReadBack(t *testing.T) {
	s := newPlain(t)
	s.writeReadingChart()
	s.run(0, "apply --set host=one"+chartHere)
	for _, password := range []string{"rotatedByHand1", "rotatedByHand2"} {
		s.rotate(password)
		s.run(0, "apply --set host=one"+chartHere)
		s.wantKey("client", "url", "db://app:"+password+"@one")
		s.wantKey("binding", "password", password)
	}
	s.rotate("rotatedByHand3")
	s.run(0, "uninstall app")
	s.run(0, "apply --set host=one"+chartHere)
	s.wantKey("client", "url", "db://app:rotatedByHand3@one")
	s.run(0, "apply --set host=one --regenerate Secret/NAME/db:password"+chartHere)
	if s.wantKey("client", "url", "db://app:"+s.key("db", "password")+"@one"); s.key("db", "password") == "rotatedByHand3" {
		t.Error("the password is not new")
	}
}

func TestRollbackTakesBackOnlyAPasswordThatWasGiven(t *testing.T) {
	s := newPlain(t)
	s.writeReadingChart()
	for _, set := range []string{"host=one", "host=two", "host=three"} {
		s.run(0, "apply --set "+set+chartHere)
	}
	s.run(0, "rollback app")
	s.run(0, "apply --set password=first1234"+chartHere)
	s.run(0, "apply --set password=second1234"+chartHere)
	s.run(0, "rollback app")
	s.wantKey("db", "password", "first1234")
	s.rotate("rotatedByHand1")
	s.run(0, "apply --set host=four"+chartHere)
	s.refusesTo("rollback app", "generated-value-unclear", "db:password")
}

func TestRollbackDoesNotTakeBackAPasswordInAFile(t *testing.T) {
	s := newPlain(t)
	s.writeChart(`{{ $file := lookup "v1" "Secret" .Release.Namespace "db" | dig "data" "password" "" | b64dec | fromYaml }}
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "admin: {{ $file.admin | default (randAlphaNum 20) }}"}}`)
	s.run(0, "apply"+chartHere)
	for _, password := range []string{"rotatedByHand1", "rotatedByHand2"} {
		s.rotate("admin: " + password)
		s.run(0, "apply"+chartHere)
	}
	s.refusesTo("rollback app", "generated-value-unclear", "db:password")
}

func TestRegenerateNeedsARunThatWritesTheHook(t *testing.T) {
	s := newPlain(t)
	s.writeChart(levelled, asHook(drawnPassword, "pre-install,pre-upgrade"))
	s.run(0, "apply"+chartHere)
	first := s.key("db", "password")
	s.refusesTo("apply --regenerate db:password"+chartHere, "a hook that this run does not write")
	if s.run(0, "apply --set x=1 --regenerate db:password"+chartHere); s.key("db", "password") == first {
		t.Error("the password is not new")
	}
}

func TestTakeOverDoesNotDropWhatHelmsInstallDrew(t *testing.T) {
	s := newPlain(t)
	template := whileMissing("password: changeme")
	s.writeChart(template)
	s.helmRecord("app", template, secret("db", "stringData: {user: application, password: Qm7Zk2Lx9Rv4Tb8Nc3Wd}"), map[string]any{}, nil)
	s.refusesTo("apply --adopt --set x=1"+chartHere, "generated-value-unclear", "only at an install")
}

func TestGeneratedKeyCanBeSwitchedOffOrSet(t *testing.T) {
	for _, set := range []string{"off=true", "password=hunter22"} {
		s := newPlain(t)
		s.writeChart(`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: application,
  {{ if not .Values.off }} password: "{{ .Values.password | default (randAlphaNum 20) }}" {{ end }} }}`)
		s.run(0, "apply"+chartHere)
		s.run(0, "apply --set "+set+chartHere, "Secret/NAME/db")
	}
}

func TestGeneratedKeyCanBePatched(t *testing.T) {
	s := newPlain(t)
	s.writeChart(drawnPassword)
	s.run(0, "apply"+chartHere)
	s.configure(`releases: [{name: app, namespace: NAME, sources: [{ref: chart, values: {x: 1}}],
  patches: [{target: {kind: Secret}, patch: '[{"op": "replace", "path": "/data/password", "value": "aHVudGVyMjI="}]'}]}]`)
	s.run(0, "apply -c installer.yaml")
	s.wantKey("db", "password", "hunter22")
}

func TestValueInUseIsNotLostWhenAnInstallWouldWriteAnother(t *testing.T) {
	given := func(otherwise string) string {
		return strings.Replace(passwordOfTheInstall(otherwise), "randAlphaNum 20", ".Values.set | default (randAlphaNum 20)", 1)
	}
	const certificate = `(genSelfSignedCert (.Values.set | default "a") nil nil 365).Key | b64enc`
	for name, test := range map[string]struct{ template, set string }{
		"the live one is given, and dropped":     {given(""), ""},
		"the live one is given, and overwritten": {given("password: changeme"), ""},
		"another is given":                       {given(`password: ""`), "hunter22"},
		"a certificate gets another name":        {strings.Replace(passwordOfTheInstall(""), "randAlphaNum 20", certificate, 1), "b"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			s.writeChart(test.template)
			s.run(0, "apply"+chartHere)
			s.refusesTo("apply --set set="+cmp.Or(test.set, s.key("db", "password"))+chartHere, "generated-value-unclear", "/data/password")
		})
	}
}

func TestHookKeepsAnIgnoredKey(t *testing.T) {
	for _, policy := range []string{"before-hook-creation", "hook-failed"} {
		for _, otherwise := range []string{"", `password: ""`} {
			s := newPlain(t)
			s.writeChart(asHook(passwordOfTheInstall(otherwise), `pre-install,pre-upgrade", helm.sh/hook-delete-policy: "`+policy))
			s.run(0, "apply"+chartHere)
			password := s.key("db", "password")
			for _, x := range []string{"1", "2"} {
				s.configure(`releases: [{name: app, namespace: NAME, sources: [{ref: chart, values: {x: ` + x + `}}],
  ignore: [{target: {kind: Secret, name: db}, paths: [/data/password]}]}]`)
				s.run(0, "apply -c installer.yaml")
				s.wantKey("db", "password", password)
			}
		}
	}
}

func TestTakeOverPrunesNothingThatHelmMayHaveDrawn(t *testing.T) {
	for _, condition := range []string{".Release.IsInstall", "not .Values.x"} {
		s := newPlain(t)
		id := func(value string) string { return configMap("id", `data: {id: "`+value+`"}`) }
		template := "{{ if " + condition + " }}" + drawnPassword + "{{ end }}\n---\n{{ if .Release.IsInstall }}" +
			strings.ReplaceAll(id("{{ uuidv4 }}"), "NAME", s.Name) + "{{ end }}\n---\n" + levelled
		s.writeChart(template)
		drawn := []string{secret("db", "stringData: {password: Qm7Zk2Lx9Rv4Tb8Nc3Wd}"), id("6f1c2a9e-3b7d-4c58-9e02-d41a7b8c5f36")}
		s.helmRecord("app", template, strings.Join(drawn, "\n---\n"), map[string]any{}, nil)
		for _, x := range []string{"1", "2"} {
			s.run(0, "apply --adopt --set x="+x+chartHere)
			s.wantLive(true, drawn...)
		}
	}
}

func TestEscapedCopyFollowsARotatedPassword(t *testing.T) {
	for function, want := range map[string]string{"urlquery": "S3cret%2B%26Pass%2Fword%3D", "toJson": `"S3cret+\u0026Pass/word="`} {
		s := newPlain(t)
		s.writeChart(readBackOrDraw + `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ $password }}"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: client}, stringData: {url: {{ ` + function + ` $password | quote }} }}`)
		s.run(0, "apply"+chartHere)
		s.rotate("S3cret+&Pass/word=")
		s.run(0, "apply"+chartHere)
		s.wantKey("client", "url", want)
	}
}

func TestRegenerateRefusesAnIgnoredKey(t *testing.T) {
	s := newPlain(t)
	s.writeChart(drawnPassword)
	s.configure(`releases: [{name: app, namespace: NAME, sources: [{ref: chart}], ignore: [{target: {kind: Secret}, paths: [/data/password]}]}]`)
	s.run(0, "apply -c installer.yaml")
	s.refusesTo("apply -c installer.yaml --regenerate db:password", "generated-value-unclear", "under ignore")
}

func TestRegenerateRefusesAValueWithACopyThatStays(t *testing.T) {
	const shared = "{{ $password := randAlphaNum 20 }}" + `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ $password }}"}}`
	for why, test := range map[string]struct{ template, ignore string }{
		"under ignore":                        {shared, "{target: {kind: Secret, name: db}, paths: [/data/password]}"},
		"a hook that this run does not write": {asHook(shared, "pre-install"), ""},
	} {
		s := newPlain(t)
		s.writeChart(test.template, clientWith(address))
		s.configure(`releases: [{name: app, namespace: NAME, sources: [{ref: chart}], ignore: [` + test.ignore + `]}]`)
		s.run(0, "apply -c installer.yaml")
		s.refusesTo("apply -c installer.yaml --regenerate client:url", "Secret/NAME/db", why)
	}
}
