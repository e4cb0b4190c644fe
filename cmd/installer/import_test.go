package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func readHere(t *testing.T, name string) string {
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestImportKeepsSecretsApartAndWritesNothingToTheCluster(t *testing.T) {
	s := newPlain(t)
	const secret = `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: db}, stringData: {url: "%s"}}`
	s.helmRecord("db.one", fmt.Sprintf(secret, s.Name, "{{ .Values.db.word | sha256sum }}"), fmt.Sprintf(secret, s.Name, fmt.Sprintf("%x", sha256.Sum256([]byte(sitePassword)))),
		map[string]any{}, map[string]any{"db": map[string]any{"word": sitePassword, "size": 3, "on": "yes"}})
	s.helmRecord("umbrella", "", "# Source: app/charts/sub/templates/a.yaml\n"+configMap("sub", "data: {}"), map[string]any{}, nil)

	config, writes := s.RecordWrites(s.Config)
	stderr, stdout := s.run(0, "import --to out -n NAME --state-namespace NAME --kubeconfig "+s.Kubeconfig(config), "can be taken over with no change", "fill in the address of its chart")
	if len(writes()) > 0 || strings.Contains(stderr+stdout, sitePassword) {
		t.Errorf("it has written %v, and said\n%s%s", writes(), stderr, stdout)
	}
	s.wantGolden("imported.yaml", readHere(t, "out/installer.yaml")+readHere(t, "out/values/db-one.yaml"))
	info, err := os.Stat("out/secrets/db-one.yaml")
	if s.Check(err); info.Mode().Perm() != 0o600 || readHere(t, "out/secrets/.gitignore") != "*\n" || readHere(t, "out/secrets/db-one.yaml") != "db:\n  word: hunter22\n" {
		t.Errorf("the secret values have the mode %s, and are\n%s", info.Mode(), readHere(t, "out/secrets/db-one.yaml"))
	}

	s.run(2, "import --to out -n NAME", "exists already")
	workstation{t}.write("other/values/db-one.yaml", "mine")
	s.run(2, "import --to other -n NAME", "exists already")
	if entries, _ := os.ReadDir("other"); len(entries) != 1 || readHere(t, "other/values/db-one.yaml") != "mine" {
		t.Errorf("the folder has %v", entries)
	}
	s.run(0, "apply -c out/installer.yaml --adopt")
	s.run(0, "apply -c out/installer.yaml --adopt", "nothing to do")
}

func TestImportTakesAddressesFromHelmFluxAndArgo(t *testing.T) {
	s := newPlain(t)
	w := workstation{t}
	const template = `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: {a: "{{ .Values.a }}", b: "{{ .Values.b }}"}}`
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(packed)
	s.Check(errors.Join(writer.AddFS(fstest.MapFS{
		"app/Chart.yaml": {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")}, "app/templates/all.yaml": {Data: []byte(template)},
	}), writer.Close(), packed.Close()))
	w.write("site/right/app.tgz", "%s", archive.Bytes())
	w.write("site/namesake/app.tgz", "%s", siteChart("1.0.0"))
	for _, folder := range []string{"right", "namesake"} {
		w.write("site/"+folder+"/index.yaml", "{apiVersion: v1, entries: {app: [{version: 1.0.0, urls: [app.tgz]}]}}")
	}
	site := w.serve(httptest.NewServer, http.FileServer(http.Dir("site")))
	w.write("repositories.yaml", "repositories: [{name: a, url: %s/namesake}, {name: b, url: %[1]s/right}]", site.URL)

	for _, name := range []string{"by-helm", "by-flux"} {
		s.helmRecord(name, template, configMap(name, "data: {a: inline, b: referred}"), map[string]any{}, map[string]any{"a": "inline", "b": "referred"})
	}
	s.Create(configMap("values", "data: {values.yaml: 'b: referred'}"))
	s.createCustom("helmrepositories", `{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {namespace: NAME, name: site}, spec: {url: "`+site.URL+`/right"}}`)
	s.createCustom("helmreleases", `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: NAME, name: by-flux},
		spec: {values: {a: inline}, valuesFrom: [{kind: ConfigMap, name: values}], chart: {spec: {chart: app, version: "^1", sourceRef: {kind: HelmRepository, name: site}}},
		postRenderers: [{kustomize: {patches: [{target: {kind: ConfigMap}, patch: "metadata: {labels: {a: b}}"}]}}]}}`)
	s.installBy("argocd-controller", true, configMap("by-argo", "data: {a: one, b: two}"))
	s.createCustom("applications", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {namespace: NAME, name: by-argo},
		spec: {destination: {namespace: NAME}, source: {repoURL: "`+site.URL+`/right", chart: app, targetRevision: 1.0.0, helm: {values: "a: one", parameters: [{name: b, value: two}]}}}}`)

	if _, stdout := s.run(0, "import --to out -n NAME", "First have these let go"); strings.Count(stdout, "can be taken over with no change") != 3 {
		t.Error(stdout)
	}
	s.wantGolden("imported-addresses.yaml", strings.ReplaceAll(readHere(t, "out/installer.yaml"), site.URL, "SITE"))
}
