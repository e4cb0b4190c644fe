package main

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stateSecrets returns the records or the blobs of the test's releases.
func (s *guarded) stateSecrets(sort string) []corev1.Secret {
	var list corev1.SecretList
	s.Check(s.Client.List(s.Context(), &list, client.InNamespace(s.Name), client.HasLabels{"staged-installer/" + sort}))
	if len(list.Items) == 0 {
		s.Fatalf("there is no %s", sort)
	}
	return list.Items
}

func (s *guarded) lose(sorts ...string) {
	for _, sort := range sorts {
		for _, lost := range s.stateSecrets(sort) {
			s.Check(s.Client.Delete(s.Context(), &lost))
		}
	}
}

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
		"it is in a hook":               {strings.Replace(passwordOfTheInstall("password: changeme"), "name: db", `name: db, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}`, 1)},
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
	for _, otherwise := range []string{"", "password: changeme"} {
		s := newPlain(t)
		s.writeChart(levelled, whileMissing(otherwise))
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

func TestValueThatIsReadBackCanBeRotated(t *testing.T) {
	s := newPlain(t)
	s.writeChart(`{{ $own := lookup "v1" "Secret" .Release.Namespace "db" }}{{ $password := "" }}
{{ if $own }}{{ $password = $own.data.password | b64dec }}{{ else }}{{ $password = randAlphaNum 20 }}{{ end }}
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ $password }}", url: "`+address+`"}}`, clientWith(address))
	s.run(0, "apply --set host=one"+chartHere)
	first := s.key("db", "password")
	s.run(0, "apply --set host=one --regenerate Secret/NAME/db:password"+chartHere)
	if s.wantKey("client", "url", "db://app:"+s.key("db", "password")+"@one"); s.key("db", "password") == first {
		t.Error("the password is not new")
	}
	s.run(0, "apply --set host=two"+chartHere)
	s.run(0, "apply --set host=three"+chartHere)
	s.run(0, "rollback app")
	s.edit(secret("db", ""), `[{"op": "replace", "path": "/data/password", "value": "cm90YXRlZEJ5SGFuZDEy"}]`)
	s.run(0, "apply --set host=four"+chartHere)
	s.wantKey("client", "url", "db://app:rotatedByHand12@four")
	s.refusesTo("rollback app", "generated-value-unclear", "db:password")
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

func TestHandEditDoesNotMakeAnUpgradeOfARecovery(t *testing.T) {
	s := newPlain(t)
	s.writeChart(levelled, passwordOfTheInstall(""))
	s.run(0, "apply"+chartHere)
	password := s.key("db", "password")
	s.edit(configMap("a", ""), `[{"op": "replace", "path": "/data/level", "value": "debug"}]`)
	s.lose("record", "blob")
	s.run(0, "apply"+chartHere, "debug")
	s.wantKey("db", "password", password)
}

func TestReleaseWithoutARecordIsNotInstalledBesideItself(t *testing.T) {
	s := newPlain(t)
	s.writeChart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}", labels: {app.kubernetes.io/instance: "{{ .Release.Name }}"}}}`)
	const release = " -f chart --name NAME"
	s.run(0, "apply -n NAME --release-name web"+release)
	s.lose("record", "blob")
	s.refusesTo("apply --release-name web"+release, "namespace-changed", "-n NAME")
	s.refusesTo("apply -n NAME"+release, "release-name-changed", "--release-name web")
	s.refusesTo("apply"+release, "release-name-changed", "--release-name web")
	s.run(0, "apply -n NAME --release-name web"+release)
	s.run(0, "apply"+release, "nothing to do")
}

func TestChartWithoutLabelsIsNotInstalledBesideItself(t *testing.T) {
	s := newPlain(t)
	s.writeNamed()
	s.run(0, "apply --release-name web"+chartHere)
	s.lose("record", "blob")
	s.refusesTo("apply"+chartHere, "release-name-changed", "ConfigMap/NAME/web")
	s.run(2, "plan"+chartHere, "app: not planned")
	s.run(0, "apply --release-name web"+chartHere)
}

func TestPruneLeavesASecretWhoseRevisionIsLost(t *testing.T) {
	for name, test := range map[string]struct {
		flags string
		exits int
	}{"it succeeded": {"", 0}, "it failed": {" --set stuck=true --timeout 2s", 1}} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			s.writeChart(levelled, "{{ if .Values.db }}", drawnPassword, `{apiVersion: v1, kind: ConfigMap, metadata: {name: salt}, data: {a: "{{ randAlphaNum 20 }}"}}`,
				"{{ end }}{{ if .Values.stuck }}",
				`{apiVersion: batch/v1, kind: Job, metadata: {name: stuck}, spec: {suspend: false, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`,
				"{{ end }}")
			s.run(0, "apply"+chartHere)
			first := s.stateSecrets("blob")[0].Name
			s.run(test.exits, "apply --set db=true"+test.flags+chartHere)
			password := s.key("db", "password")
			for _, blob := range s.stateSecrets("blob") {
				if blob.Name != first {
					s.Check(s.Client.Delete(s.Context(), &blob))
				}
			}
			s.run(0, "apply --set x=1"+chartHere, "its revision is lost")
			s.wantLive(true, configMap("salt", ""))
			s.wantKey("db", "password", password)
		})
	}
}
