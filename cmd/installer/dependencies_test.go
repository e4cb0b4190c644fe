package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// umbrella writes a chart whose subchart is in a repository, and returns that.
func (w workstation) umbrella(version string) *site {
	s := w.repository(siteIndex(""))
	w.write("top/Chart.yaml", `{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: app, version: "%s", repository: "%s/charts"},
		{name: beside, version: 1.0.0, repository: "file://../beside"}]}`, version, s.URL)
	w.write("beside/Chart.yaml", "{apiVersion: v2, name: beside, version: 1.0.0}")
	w.write("beside/templates/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: from-beside}}")
	return s
}

func (w workstation) lockAt(s *site, version string) {
	w.write("top/Chart.lock", `{dependencies: [{name: app, version: %s, repository: "%s/charts"}]}`, version, s.URL)
}

func TestDependenciesAreFetchedByTheLock(t *testing.T) {
	w := newWorkstation(t)
	s := w.umbrella("^1.0")
	w.expect(2, "render -f top", "dependency app", "no Chart.lock", "helm dependency update")
	w.lockAt(s, "3.0.0-rc.1")
	w.expect(2, "render -f top", "lock file has no such version", "helm dependency update")
	w.lockAt(s, "1.2.0")
	w.expect(0, "render -f top", "is-1.2.0", "from-beside")
	if entries, _ := os.ReadDir("top"); len(entries) != 2 {
		t.Errorf("the folder has %v", entries)
	}
	w.write("beside/Chart.yaml", `{apiVersion: v2, name: beside, version: 1.0.0, dependencies: [{name: top, version: 1.0.0, repository: "file://../top"}]}`)
	w.expect(2, "render -f top", "in a circle")
}

func TestPinAndMirrorCoverDependencies(t *testing.T) {
	w := newWorkstation(t)
	s := w.umbrella("1.2.0")
	w.configure("ref: ../top")
	w.expect(3, "pin -c c/installer.yaml --check", "missing")
	w.expect(0, "pin -c c/installer.yaml")
	w.expect(0, "mirror -c c/installer.yaml copy", "app-1.2.0.tgz")
	s.Close()
	w.expect(0, "render -c c/installer.yaml --mirror copy", "is-1.2.0")

	copies, _ := filepath.Glob("copy/*/charts/*")
	w.write(copies[0], "%s", siteChart("1.10.0"))
	w.expect(2, "render -c c/installer.yaml --mirror copy", "is pinned to")
	// What helm dependency build leaves has the same pin.
	w.write("top/charts/app-1.2.0.tgz", "%s", siteChart("1.2.0"))
	w.expect(0, "render -c c/installer.yaml", "is-1.2.0")
}

func TestDependencyGetsNoLoginOfItsParent(t *testing.T) {
	w := newWorkstation(t)
	s := w.umbrella("1.2.0")
	s.lock()
	t.Setenv("LOGIN", "reader:"+sitePassword)
	w.configure("ref: ../top, tokenEnv: LOGIN")
	if w.expect(2, "render -c c/installer.yaml", "helm repo add"); s.sawLogin() {
		t.Error("the token has gone to a repository that the chart names")
	}
}

func TestHelmsWaysToNameAChartAndItsValues(t *testing.T) {
	w := newWorkstation(t)
	s := w.repository(siteIndex(""))
	w.write("repositories.yaml", "repositories: [{name: site, url: %s/charts}]", s.URL)
	w.write("text", "from-file")
	w.write("values.yaml", "a: b")
	w.expect(0, `render -f site/app --chart-version 1.2.0 --set-json a=1.5 --set-json {"b":true,"c":"json"} --set c=set --set-file d=text --set-string d=lost`,
		"is-1.2.0", "1.5/true/set/from-file/chart/")
	w.expect(2, "render -f site/app --set-json a={"+sitePassword, "--set-json a: write PATH=JSON")
	w.expect(2, "render -f site/app --set-file a=absent", "--set-file", "absent")
	w.expect(2, "render -f site/app -f values.yaml", "give it with --values")
	w.expect(2, "render -f values.yaml -f app --repo "+s.URL+"/charts", "give it with --values")
	w.write("site/app/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a-path-wins}}")
	w.expect(0, "render -f site/app", "a-path-wins")
}

func TestRegistrysVersionsResolveAsInHelm(t *testing.T) {
	w := newWorkstation(t)
	s := w.registry()
	unstable, err := name.NewTag(s.host() + "/charts/app:3.0.0-rc.1")
	w.check(err)
	image, err := remote.Get(unstable)
	w.check(err)
	for _, tag := range []string{"latest", "4815162"} {
		w.check(remote.Tag(unstable.Tag(tag), image))
	}
	w.expect(0, "render -f oci://"+s.host()+"/charts/app", "is-2.0.0+build.1")
	index := w.repository("{apiVersion: v1, entries: {app: [{version: 1.2.0, urls: ['oci://" + s.host() + "/charts/app']}]}}")
	w.expect(0, "render -f app --chart-version 1.2.0 --repo "+index.URL+"/charts", "is-1.2.0")
}

func TestRepositoryTakesAUserAndPassword(t *testing.T) {
	s := newPlain(t)
	w := workstation{t}
	site := w.repository(siteIndex(""))
	site.lock()
	source := "ref: app, version: 1.2.0, repo: '" + site.URL + "/charts', "
	w.configure(source + "tokenEnv: LOGIN")
	t.Setenv("LOGIN", "reader:"+sitePassword)
	w.expect(0, "render -c c/installer.yaml", "is-1.2.0")
	t.Setenv("LOGIN", "reader:wrong")
	w.expect(2, "render -c c/installer.yaml", "check the address, and the user and password in tokenEnv")

	s.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: basic}, stringData: {username: reader, password: ` + sitePassword + `}}`)
	s.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: docker},
		stringData: {.dockerconfigjson: '{"auths": {"` + site.host() + `": {"auth": "` + siteLogin + `"}}}'}}`)
	for _, secret := range []string{"basic", "docker"} {
		w.configure(source + "pullSecret: " + secret)
		w.expect(0, "plan -c c/installer.yaml -n "+s.Name, "create")
	}
}

func TestReleaseThatIsNotEnabledIsLeftOut(t *testing.T) {
	s := newPlain(t)
	w := workstation{t}
	for _, name := range []string{"a", "b"} {
		w.write(name+".yaml", "%s", strings.ReplaceAll(configMap(name, "data: {}"), "NAME", s.Name))
	}
	s.configure("releases: [{name: a, sources: [{ref: a.yaml}]}, {name: b, dependsOn: [a], sources: [{ref: b.yaml}]}]")
	w.write("small.yaml", "releases: [{name: a, enabled: false}]")
	const small = " -c installer.yaml -c small.yaml"
	s.run(0, "apply"+small)
	s.wantLive(false, configMap("a", "data: {}"))
	s.run(0, "apply -c installer.yaml")
	s.run(0, "apply"+small)
	s.run(2, "apply --name a"+small, "enabled: false")
	s.run(0, "uninstall --yes"+small)
	s.wantLive(true, configMap("a", "data: {}"))
}
