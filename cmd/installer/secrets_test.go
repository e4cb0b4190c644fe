package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/object"
)

const (
	chartHere     = " -f chart --name app -n NAME"
	drawnPassword = `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ .Values.password | default (randAlphaNum 20) }}"}}`
)

func (s *guarded) writeChart(templates ...string) {
	w := workstation{s.TB}
	w.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	w.write("chart/templates/all.yaml", "%s", strings.Join(templates, "\n---\n"))
}

func secret(name, fields string) string {
	return `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: ` + name + `}, ` + fields + `}`
}

// key returns "" if the Secret or its key is missing.
func (s *guarded) key(name, key string) string {
	return object.LeafTexts(s.Live(s.Object(secret(name, ""))))[".data."+key]
}

func (s *guarded) wantKey(name, key, want string) {
	s.Helper()
	if got := s.key(name, key); got != want {
		s.Errorf("%s of Secret %s is %q, want %q", key, name, got, want)
	}
}

func TestRenamedPasswordStopsTheRunUntilANewOneIsAskedFor(t *testing.T) {
	s := newPlain(t)
	s.writeChart(drawnPassword)
	s.run(0, "apply"+chartHere)
	old := s.key("db", "password")
	s.writeChart(strings.Replace(drawnPassword, "{password:", "{word:", 1))
	for _, command := range []string{"plan", "apply"} {
		s.refusesTo(command+chartHere, "generated-value-unclear", "that of Secret/NAME/db:password goes out of use", "--regenerate Secret/NAME/db:word")
	}
	if s.run(0, "apply --regenerate Secret/NAME/db:word"+chartHere); len(s.key("db", "word")) != len(old) || s.key("db", "word") == old {
		t.Errorf("%q has become %q", old, s.key("db", "word"))
	}
}

func TestPasswordThatWasChangedIsNotRolledBackUnasked(t *testing.T) {
	s := newPlain(t)
	s.writeChart(drawnPassword)
	s.run(0, "apply"+chartHere)
	first := s.key("db", "password")
	s.edit(secret("db", ""), `[{"op": "replace", "path": "/data/password", "value": "YnktaGFuZA=="}]`)
	s.run(0, "apply --set a=b"+chartHere)
	s.refusesTo("rollback app", "generated-value-unclear", "Secret/NAME/db:password")
	s.wantKey("db", "password", "by-hand")

	s.edit(secret("db", ""), `[{"op": "replace", "path": "/data/password", "value": "YWdhaW4="}]`)
	if s.run(0, "apply --regenerate db:password"+chartHere); len(s.key("db", "password")) != len(first) {
		t.Errorf("--regenerate has left %q", s.key("db", "password"))
	}
	s.run(0, "rollback app 1 --skip-check generated-value-unclear")
	s.wantKey("db", "password", first)
}

func TestUninstallLeavesPasswordsForTheNextInstall(t *testing.T) {
	s := newPlain(t)
	plain := func(name string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {name: ` + name + `}, stringData: {a: b}}`
	}
	s.writeChart(drawnPassword, plain("edited"), plain("shipped"))
	s.run(0, "apply"+chartHere)
	password := s.key("db", "password")
	s.edit(secret("edited", ""), `[{"op": "add", "path": "/data/mine", "value": "b25seQ=="}]`)
	s.run(0, "uninstall app", "Secret/NAME/db", "it holds a generated value", "someone has set data.mine")
	s.wantLive(false, secret("shipped", ""))
	s.run(0, "apply"+chartHere)
	s.wantKey("db", "password", password)
	s.wantKey("edited", "mine", "only")
	s.run(0, "uninstall app --purge --yes")
	s.wantLive(false, secret("db", ""), secret("edited", ""))
}

func TestFieldThatDependsOnASecretIsMaskedWhole(t *testing.T) {
	s := newPlain(t)
	forms := []string{"quote", "b64enc | quote", "urlquery | quote", "sha256sum", "upper | trunc 5 | quote", `printf "before\n%s\nafter" | quote`}
	var keys []string
	for n, form := range forms {
		keys = append(keys, fmt.Sprintf("from%d: {{ .Values.from | %s }}, given%[1]d: {{ .Values.given | %[2]s }}", n, form))
	}
	s.writeChart(
		`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {hash: {{ htpasswd "app" .Values.given | quote }} }}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {colour: {{ .Values.colour }}, pin: "{{ .Values.pin }}",`+
			`{{ if eq .Values.colour "red" }}`+`dropped: {{ .Values.from | sha1sum }},{{ end }}`+strings.Join(keys, ", ")+`}}`)
	configure := func(age, pin, colour string) {
		s.Check(client.IgnoreNotFound(s.Client.Delete(t.Context(), s.Object(secret("values", "")))))
		s.Create(secret("values", `stringData: {values.yaml: "from: `+age+`/from+word", pin: "`+pin+`"}`))
		s.configure(`releases: [{name: app, namespace: NAME, sources: [{ref: chart, values: {given: ` + age + `/given+word, colour: ` + colour + `},
  valuesFrom: [{kind: Secret, name: values}, {kind: Secret, name: values, key: pin, targetPath: pin}]}]}]`)
	}
	texts := func() map[string]string {
		return object.StringMap(s.Live(s.Object(configMap("app", ""))).Object, "data")
	}
	configure("old", "731", "red")
	s.run(0, "apply -c installer.yaml")
	before, printed := texts(), ""
	configure("new", "862", "blue")
	for _, format := range []string{"--diff", "--diff -o json", "-o markdown"} {
		_, stdout := s.run(0, "plan -c installer.yaml "+format, `"red"`, `"blue"`)
		printed += stdout
	}
	s.run(0, "apply -c installer.yaml")
	for _, data := range []map[string]string{before, texts()} {
		for key, text := range data {
			if first, _, _ := strings.Cut(text, "\n"); key != "colour" && strings.Contains(strings.ReplaceAll(printed, "(before)", ""), first) {
				t.Errorf("%s shows as %q in\n%s", key, first, printed)
			}
		}
	}
}

func TestOldValuesAreMaskedWhereTheirOriginIsNotKnown(t *testing.T) {
	s := newPlain(t)
	s.writeChart(drawnPassword, `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {sum: {{ .Values.password | sha1sum }} }}`)
	s.run(0, "apply --set password=given-word"+chartHere)
	sum := object.String(s.Live(s.Object(configMap("app", ""))).Object, "data", "sum")
	s.writeChart(drawnPassword, `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {sum: none}}`)
	if _, comment := s.run(0, "plan -o markdown --set password=given-word"+chartHere+s.reader("viewer", viewed...), `"none"`); strings.Contains(comment, sum) {
		t.Errorf("the comment has the hash:\n%s", comment)
	}
}

func TestTextThatOnlyStandsForASecretIsRefused(t *testing.T) {
	s := newPlain(t)
	s.writeChart(drawnPassword)
	w := workstation{t}
	const ciphertext = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"
	for text, want := range map[string]string{
		ciphertext: "is still encrypted with SOPS", "ref+vault://db#/word": "another tool's reference", "<path:db/data#word>": "another tool's reference",
		"db://app:ref+awsssm://word+@db": "another tool's reference",
	} {
		w.write("values.yaml", "password: %q", text)
		s.refusesTo("apply --values values.yaml"+chartHere, "the value password", want)
		s.ship([]string{secret("db", fmt.Sprintf("stringData: {password: %q}", text))})
		s.refuses("release.yaml:1: the key password", want)
	}

	w.write("values.yaml", "password: %s\nsops:\n  mac: %[1]s", ciphertext)
	tools := t.TempDir()
	t.Setenv("PATH", tools)
	s.refusesTo("apply --values values.yaml"+chartHere, "values.yaml is encrypted with SOPS, and sops cannot be run")
	s.Check(os.WriteFile(filepath.Join(tools, "sops"), []byte("#!/bin/sh\necho no key fits >&2; exit 128"), 0o700))
	s.refusesTo("apply --values values.yaml"+chartHere, "values.yaml: sops cannot decrypt it", "no key fits")
}

func TestPruneLeavesAGeneratedPassword(t *testing.T) {
	s := newPlain(t)
	s.writeChart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`, "{{ if .Values.db }}", drawnPassword,
		`{apiVersion: v1, kind: Secret, metadata: {name: shipped}, stringData: {a: b}}`, "{{ end }}")
	s.run(0, "apply --set db=true"+chartHere)
	password := s.key("db", "password")
	s.run(0, "apply"+chartHere, "Secret/NAME/db", "it holds a generated value")
	s.wantLive(false, secret("shipped", ""))
	s.run(0, "uninstall app")
	s.run(0, "apply --set db=true"+chartHere)
	s.wantKey("db", "password", password)
}

func TestUninstallNamesTheHandEditsThatItDeletes(t *testing.T) {
	s := newPlain(t)
	s.writeChart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {colour: red, size: small}}`)
	s.run(0, "apply"+chartHere)
	s.edit(configMap("a", ""), `[{"op": "replace", "path": "/data/size", "value": "large"}]`)
	s.run(0, "uninstall app", "uninstalled, with what others have set: data.size")
}

func TestOnlyRenderWarnsOfNewlyDrawnValues(t *testing.T) {
	s := newPlain(t)
	s.writeChart(drawnPassword)
	for command, warns := range map[string]bool{"render": true, "rbac": false, "images": false} {
		if output, _ := s.run(0, command+chartHere); strings.Contains(output, "new values were drawn") != warns {
			t.Errorf("%s prints:\n%s", command, output)
		}
	}
}
