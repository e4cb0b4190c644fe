package main

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (s *guarded) newNamespace(suffix string) {
	s.Check(s.Client.Create(s.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Name + suffix}}))
}

// writeNamed writes a chart whose one object shows the release's name and namespace.
func (s *guarded) writeNamed() {
	w := workstation{s.TB}
	w.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	w.write("chart/templates/all.yaml", "%s", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {a: "{{ .Values.a }}"}}`)
}

func (s *guarded) configure(releases string) {
	text := "{apiVersion: staged-installer/v1, kind: Installation, " + releases + "}"
	workstation{s.TB}.write("installer.yaml", "%s", strings.ReplaceAll(text, "NAME", s.Name))
}

func TestReleaseStaysInItsNamespace(t *testing.T) {
	for _, source := range []string{"chart", "release.yaml"} {
		t.Run(source, func(t *testing.T) {
			s := newPlain(t)
			s.newNamespace("-b")
			s.writeNamed()
			s.ship([]string{`{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}`})
			web := " -f " + source + " --name web"
			s.run(0, "apply -n NAME"+web)
			s.run(0, "apply"+web, "nothing to do")
			s.run(0, "plan --exit-code"+web+s.reader("viewer", viewed...))
			s.configure("releases: [{name: web, sources: [{ref: " + source + "}]}]")
			s.run(0, "apply -c installer.yaml", "nothing to do")
			for _, line := range []string{
				"apply" + web, "plan" + web, "repair" + web, "apply -c installer.yaml",
				"repair web", "status web", "history web", "rollback web", "uninstall web", "uninstall web --dry-run", "uninstall web --purge --yes",
			} {
				s.refusesTo(line+" -n NAME-b", "namespace-changed", "installed in namespace NAME,")
			}
			s.run(3, "doctor -n NAME-b"+web, "namespace-changed")
			s.run(0, "status -n NAME-b", "No release is installed in namespace NAME-b")
			s.run(0, "status -n NAME", "web: healthy")
			s.run(0, "uninstall web -n NAME")
			s.run(0, "apply -n NAME-b"+web)
		})
	}
}

func TestNamespaceThatNoObjectUsedGivesWayToTheirOwn(t *testing.T) {
	s := newPlain(t)
	s.ship([]string{configMap("a", "")})
	s.run(0, "apply"+input)
	s.refusesTo("uninstall mine -n elsewhere", "namespace-changed")
	s.ship([]string{configMap("a", "data: {a: b}")})
	s.run(0, applyHere)
	s.run(0, "rollback mine -n NAME")
	s.refusesTo("uninstall mine -n default", "namespace-changed")
}

func TestTwoNamespacesCanEachHaveAChartOfOneName(t *testing.T) {
	s := newPlain(t)
	s.newNamespace("-b")
	s.writeNamed()
	s.run(0, "apply -f chart --name first --release-name web -n NAME", "ConfigMap/NAME/web")
	s.configure("releases: [{name: second, releaseName: web, namespace: NAME-b, sources: [{ref: chart}]}]")
	s.run(0, "apply -c installer.yaml", "ConfigMap/NAME-b/web")
	s.run(0, "apply -f chart --name first", "nothing to do")
	for _, name := range []string{"other", "first"} {
		s.refusesTo("apply -f chart --name first --release-name "+name, "release-name-changed")
	}
}

func TestCommandsOnInstalledReleasesTakeAConfig(t *testing.T) {
	s := newPlain(t)
	s.writeNamed()
	t.Setenv("INSTALLER_STATE_NAMESPACE", "")
	const releases = `stateNamespace: NAME, releases: [{name: top, namespace: NAME, dependsOn: [base], sources: [{ref: chart}]},
		{name: base, namespace: NAME, sources: [{ref: chart}]}]`
	s.configure(releases)
	s.run(3, "status -c installer.yaml", "it is not installed")
	s.run(0, "apply -c installer.yaml")
	s.run(0, "apply -c installer.yaml --name top --set a=b")
	s.run(2, "rollback -c installer.yaml", "several releases")
	s.run(0, "rollback -c installer.yaml top", "rolled back")
	s.run(0, "status -c installer.yaml", "base: healthy", "top: healthy")

	s.configure("cluster: 00000000-0000-0000-0000-000000000000, " + releases)
	for _, line := range []string{"status", "rollback top", "uninstall --yes"} {
		s.refusesTo(line+" -c installer.yaml", "wrong-cluster")
	}
	s.configure(releases)
	s.refusesTo("uninstall -c installer.yaml", "add --yes to uninstall top, then base")
	s.refusesTo("uninstall -c installer.yaml base --yes", "release top depends on base")
	t.Setenv("INSTALLER_CONFIG", "installer.yaml")
	s.refusesTo("uninstall --yes", "name the release")
	s.run(0, "uninstall -c installer.yaml --dry-run", "ConfigMap/NAME/base")
	if progress, _ := s.run(0, "uninstall -c installer.yaml --yes"); strings.Index(progress, "/top") > strings.Index(progress, "/base") {
		t.Errorf("base went first:\n%s", progress)
	}
	s.wantLive(false, configMap("top", ""), configMap("base", ""))
}
