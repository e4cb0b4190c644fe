package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestOverlayOfAChart(t *testing.T) {
	w := newWorkstation(t)
	for _, file := range siteChartFiles("1.2.0") {
		w.write("c/"+file[0], "%s", file[1])
	}
	w.write("c/values.yaml", "{e: base-file}")
	w.write("envs/values.yaml", "{d: overlay-file}")
	w.configure("ref: app, valuesFiles: [values.yaml], values: {a: base, b: {x: base, z: base}, c: base}")
	overlay := func(keys string) { w.write("envs/prod.yaml", "releases:\n- name: a\n  %s", keys) }
	const line = "render -c c/installer.yaml -c envs/prod.yaml"

	overlay("sources: [{ref: ../c/app, values: {a: null, b: {z: false}}}]")
	w.expect(0, line, "values: map[x:base z:false]/base/chart/base-file/")
	absolute, err := os.Getwd()
	w.check(err)
	overlay("sources: [{ref: " + absolute + "/c/app, valuesFiles: [values.yaml], values: null}]")
	w.expect(0, line, "values: chart/chart/chart/overlay-file/chart/")

	for keys, want := range map[string]string{
		"sources: [{ref: app}]":                        "envs/app: no such file",
		"sources: [{ref: ../c/app, values: {[a]: b}}]": "envs/prod.yaml:3: values",
		"disableWebhooks: [none]":                      "envs/prod.yaml:2",
		"configMaps: {n/none: {k: v}}":                 "envs/prod.yaml:3",
		"adopt: maybe":                                 "envs/prod.yaml:3: adopt must be",
	} {
		overlay(keys)
		w.expect(2, line, want)
	}
	w.expect(2, "render -c c/installer.yaml --config=", "one -c is empty")
	t.Setenv("INSTALLER_CONFIG", "c/installer.yaml")
	w.expect(0, "render", "is-1.2.0")
	t.Setenv("INSTALLER_CONFIG", "envs/prod.yaml")
	w.expect(0, "render -c c/installer.yaml", "is-1.2.0")
}

// newBound writes base.yaml, with a release of one ConfigMap, and returns the cluster's UID.
func newBound(t *testing.T) (*guarded, workstation, string) {
	s, w := newGuarded(t), workstation{t}
	w.write("settings.yaml", "%s", s.documents[0])
	w.write("base.yaml", configHead+"releases: [{name: mine, sources: [{ref: settings.yaml}]}]")
	system, err := s.Typed.CoreV1().Namespaces().Get(t.Context(), "kube-system", metav1.GetOptions{})
	s.Check(err)
	return s, w, string(system.UID)
}

func TestWrongClusterGetsNoWrite(t *testing.T) {
	s, w, id := newBound(t)
	var asked, others atomic.Int64
	t.Setenv("KUBECONFIG", s.Kubeconfig(s.Proxy(s.Config, func(reply http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.RawQuery, "kube-system") {
			asked.Add(1)
		} else {
			others.Add(1)
		}
		next.ServeHTTP(reply, r)
	})))
	const files = " -c base.yaml -c prod.yaml"
	w.write("prod.yaml", "cluster: another")
	for _, command := range []string{"plan", "apply", "apply --name mine", "repair", "repair mine", "doctor", "run --listen 127.0.0.1:0"} {
		s.run(2, command+files, "wrong-cluster: prod.yaml:1 is for cluster another, and this is cluster "+id)
	}
	s.run(2, "apply --skip-check wrong-cluster"+files, "wrong-cluster: prod.yaml")
	if others.Load() != 0 {
		t.Errorf("the wrong cluster got %d other requests", others.Load())
	}
	asked.Store(0)
	for _, line := range []string{"render" + files, "doctor --offline" + files, "rbac" + files, "pin" + files, "apply -c base.yaml"} {
		if s.run(0, line); asked.Load() != 0 {
			t.Errorf("%s asks for the cluster's UID", line)
		}
	}
	w.write("prod.yaml", "cluster: %s", strings.ToUpper(id))
	s.run(0, "apply"+files, "nothing to do")
	s.run(0, "status", "cluster: "+id+"\n")
	s.run(0, "status -o json", `"cluster": "`+id+`"`)
}

func TestDaemonFollowsAnOverlayUntilItIsForAnotherCluster(t *testing.T) {
	s, w, id := newBound(t)
	overlay := func(cluster, colour string) {
		w.write("envs/next", "{cluster: %s, releases: [{name: mine, configMaps: {%s/settings: {colour: %s}}}]}", cluster, s.Name, colour)
		s.Check(os.Rename("envs/next", "envs/prod.yaml"))
	}
	colourIs := func(want string) bool {
		live := s.Live(s.Object(neededConfig))
		return live != nil && fmt.Sprint(live.Object["data"]) == "map[colour:"+want+"]"
	}
	overlay(id, "red")
	var refused atomic.Bool
	log := &tripwire{text: "wrong-cluster", act: func() { refused.Store(true) }}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan int)
	go func() {
		ended <- newApp(nil, io.Discard, log).execute(ctx, strings.Fields("run --listen 127.0.0.1:0 -c base.yaml -c envs/prod.yaml"))
	}()
	defer func() { stop(); <-ended }()
	s.Eventually("the overlay is applied", func() bool { return colourIs("red") })
	overlay(id, "green")
	s.Eventually("its change is applied", func() bool { return colourIs("green") })
	overlay("another", "black")
	s.Eventually("the config is refused", refused.Load)
	s.Check(s.Client.Delete(t.Context(), s.Object(neededConfig)))
	s.Eventually("the last good revision is enforced", func() bool { return colourIs("green") })
}

func TestPullSecretAndBindingUnderThePrintedRoles(t *testing.T) {
	s, w, id := newBound(t)
	registry := w.registry()
	configure := func(pullSecret string) {
		w.write("base.yaml", configHead+"cluster: %s\nreleases:\n- {name: mine, namespace: %s, sources: [{ref: 'oci://%s/charts/app:1.2.0', pullSecret: %s}]}",
			id, s.Name, registry.host(), pullSecret)
	}
	login := func(namespace string) {
		s.Create(fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, metadata: {namespace: %s, name: NAME},
			stringData: {.dockerconfigjson: '{"auths": {%q: {"auth": %q}}}'}}`, namespace, registry.host(), siteLogin))
	}
	configure("default/" + s.Name)
	_, printed := s.run(0, "rbac -c base.yaml -o json")
	registry.lock()
	s.run(2, "render -c base.yaml", "401 Unauthorized", "this command uses no cluster", "docker login")
	s.run(2, "apply -c base.yaml", "base.yaml:5: pullSecret: Secret/default/NAME does not exist")
	login("default")

	var roles unstructured.UnstructuredList
	s.Check(json.Unmarshal([]byte(printed), &roles))
	for _, role := range roles.Items {
		s.Check(s.Client.Create(t.Context(), &role))
	}
	const asAccount = " -c base.yaml --as system:serviceaccount:NAME:installer"
	s.Eventually("the roles are in force", func() bool {
		return newApp(nil, io.Discard, io.Discard).execute(t.Context(), strings.Fields("plan"+strings.ReplaceAll(asAccount, "NAME", s.Name))) == 0
	})
	s.run(0, "apply"+asAccount, "mine: applied")

	configure("kube-public/" + s.Name)
	s.run(2, "plan"+asAccount, "401 Unauthorized", "may not get Secret/kube-public/NAME")
	login(s.Name)
	configure(s.Name)
	s.run(0, "apply"+asAccount, "nothing to do")
}

func TestUpgradeThatSkipsAMinorVersion(t *testing.T) {
	const code = "upgrade-skips-version"
	s, w := newGuarded(t), workstation{t}
	s.Create(guardServer) // Another tool has installed 1.2.3.
	server := func(version string) string { return strings.ReplaceAll(s.documents[1], "1.2.3", version) }
	warns := func(line string) bool {
		_, stdout := s.run(0, line)
		return strings.Contains(stdout, code)
	}
	for version, want := range map[string]bool{"1.0.0": false, "1.2.9": false, "1.3.7": false, "1.4.0": true, "2.0.1": false, "2.1.0": true} {
		w.write("copy/github.com/cert-manager/cert-manager/releases/download/v"+version+"/cert-manager.yaml", "%s", server("v"+version))
		if got := warns("plan --mirror copy -f cert-manager@v" + version); got != want {
			t.Errorf("%s: warned: %t", version, got)
		}
	}
	w.write("copy/infra.tekton.dev/tekton-releases/pipeline/previous/v1.9.0/release.yaml", "%s", server("v1.9.0"))
	if warns("plan --mirror copy -f tekton-pipelines@v1.9.0") {
		t.Error("Tekton may skip versions")
	}

	// A file is known by its webhook.
	guard := strings.NewReplacer(s.Name+".guard.test", "validation.webhook.serving.knative.dev",
		"metadata: {", "metadata: {labels: {app.kubernetes.io/version: 1.5.0}, ").Replace(s.documents[3])
	w.write("release.yaml", "%s", strings.Join([]string{s.documents[0], server("1.5.0"), s.documents[2], guard}, "\n---\n"))
	s.run(0, "plan -f release.yaml --name mine", code, "knative-serving is to be upgraded", "from v1.2.3 to v1.5.0", "the latest v1.3 first")
	if warns("plan -f release.yaml --name mine --skip-check " + code) {
		t.Error("it cannot be skipped")
	}
}

func TestRemoteBaseWithoutGit(t *testing.T) {
	w := newWorkstation(t)
	t.Setenv("PATH", t.TempDir())
	for _, key := range []string{"resources", "components"} {
		w.write("k/kustomization.yaml", "%s: ['file://%s//base?ref=v1']", key, t.TempDir())
		w.expect(2, "render -f k", "has a remote base, which needs git")
	}
}

func TestVersionFlag(t *testing.T) {
	w := newWorkstation(t)
	t.Setenv("INSTALLER_VERSION", "1.2.3") // A script may well have this for its own use.
	for _, line := range []string{"--version", "version"} {
		w.expect(0, line, "installer "+version()+", commit "+commit()+"\n")
	}
}
