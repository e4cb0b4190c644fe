package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

const applyChart = "apply -f chart --name app -n NAME"

func (s *guarded) valueAt(document string, pointer object.Pointer) string {
	return fmt.Sprint(pointer.Get(s.Live(s.Object(document)).Object))
}

func TestWebhookWaitsForTheReleaseThatBringsItsService(t *testing.T) {
	for policy, state := range map[string]webhook.State{"Fail": webhook.Dormant, "Ignore": webhook.Armed} {
		t.Run(policy, func(t *testing.T) {
			s := newGuarded(t, "sideEffects: None", "sideEffects: None\n  failurePolicy: "+policy)
			w := workstation{t}
			w.write("base.yaml", "%s", s.documents[3])
			w.write("server.yaml", "%s", strings.Join(s.documents[:3], "\n---\n"))
			s.run(0, "apply -f base.yaml --name base", "webhook-without-server")
			if s.run(0, "apply -f base.yaml --name base", "nothing to do", "webhook-without-server"); s.gate() != state {
				t.Errorf("without its server it is %s", s.gate())
			}
			if s.run(0, "apply -f server.yaml --name server"); s.gate() != webhook.Armed {
				t.Errorf("with its server it is %s", s.gate())
			}
			s.run(0, "apply -f server.yaml --name server", "nothing to do")
			s.run(0, "apply -f base.yaml --name base", "proven")
		})
	}
}

func TestChartThatListsItsOwnObjectsSettles(t *testing.T) {
	s := newPlain(t)
	const found = `{{ $found := list }}{{ range (lookup "v1" "ConfigMap" .Release.Namespace "").items }}{{ $found = append $found .metadata.name }}{{ end }}`
	s.writeChart(found+`{apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: {sees: "{{ has "first" $found }}"}}`,
		`{{ if not (has "once" $found) }}{apiVersion: v1, kind: ConfigMap, metadata: {name: once}}{{ end }}`)
	s.run(0, applyChart, "applying again")
	s.run(0, "plan --exit-code -f chart --name app -n NAME")
	if s.wantLive(true, configMap("once", "data: {}")); s.valueAt(configMap("first", "data: {}"), "/data/sees") != "true" {
		t.Error("the chart has not seen its ConfigMap")
	}
}

func TestChartMayRenderNothing(t *testing.T) {
	s := newPlain(t)
	s.writeChart(`{{ if .Values.one }}{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}{{ end }}`)
	s.run(0, "render -f chart", "renders no objects")
	s.run(0, applyChart, "empty-release")
	s.run(0, applyChart, "nothing to do")
	s.run(0, "status app", "revision 1")
	s.run(0, applyChart+" --set one=true")
	s.refusesTo(applyChart, "unsafe-prune")
	s.run(0, applyChart+" --allow-mass-prune")
	s.wantLive(false, configMap("one", "data: {}"))
	s.run(0, "uninstall app")
	s.run(2, "history app")
}

func TestUpgradeHooksRunWhenAnOverrideChangesAWorkload(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	s.writeChart(strings.ReplaceAll(deploymentOf("a", "")+"\n---\n"+jobWith("migrate", "helm.sh/hook: pre-upgrade"), "NAME", s.Name))
	for _, step := range []struct {
		overrides string
		runs      bool
	}{
		{"", false}, {"images: [{from: a, to: b}]", true}, {"images: [{from: a, to: b}]", false},
		{`images: [{from: a, to: b}], patches: [{target: {kind: Deployment}, patch: "spec: {replicas: 2}"}]`, false}, {"", true},
	} {
		s.configure("releases: [{name: app, namespace: NAME, sources: [{ref: chart}], " + step.overrides + "}]")
		if stderr, stdout := s.run(0, "apply -c installer.yaml"); strings.Contains(stderr+stdout, "migrate") != step.runs {
			t.Errorf("%+v:\n%s%s", step, stderr, stdout)
		}
	}
}
