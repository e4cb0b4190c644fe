package main

import (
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
