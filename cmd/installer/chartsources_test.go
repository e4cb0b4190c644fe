package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// workstation runs the installer in a folder and a home of its own.
type workstation struct{ testing.TB }

const sitePassword = "hunter22"

var (
	siteLogin    = base64.StdEncoding.EncodeToString([]byte("reader:" + sitePassword))
	siteVersions = []string{"1.2.0", "1.10.0", "2.0.0+build.1", "3.0.0-rc.1"}
)

func newWorkstation(t *testing.T) workstation {
	dir := t.TempDir()
	t.Chdir(dir)
	for variable, path := range map[string]string{
		"HOME": "", "XDG_CONFIG_HOME": "", "XDG_CACHE_HOME": "cache", "DOCKER_CONFIG": "docker", "KUBECONFIG": "none",
		"HELM_REPOSITORY_CONFIG": "repositories.yaml", "HELM_REGISTRY_CONFIG": "registry.json",
	} {
		t.Setenv(variable, filepath.Join(dir, path))
	}
	return workstation{t}
}

func (w workstation) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workstation) write(file, format string, args ...any) {
	w.check(os.MkdirAll(filepath.Dir(file), 0o700))
	w.check(os.WriteFile(file, fmt.Appendf(nil, format, args...), 0o600))
}

// configure writes c/installer.yaml with one source.
func (w workstation) configure(source string) {
	w.write("c/installer.yaml", "apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n- name: a\n  sources:\n  - {%s}", source)
}

// expect runs a command line, whose output must hold the texts and never the login.
func (w workstation) expect(code int, line string, texts ...string) {
	w.Helper()
	var stdout, stderr strings.Builder
	got := newApp(strings.NewReader(""), &stdout, &stderr).execute(w.Context(), strings.Fields(line))
	output := stdout.String() + stderr.String()
	wrong := got != code || strings.Contains(output, sitePassword) || strings.Contains(output, siteLogin)
	for _, text := range texts {
		wrong = wrong || !strings.Contains(output, text)
	}
	if wrong {
		w.Errorf("%s: want exit code %d, %q and no login; got %d:\n%s", line, code, texts, got, output)
	}
}

func siteChartFiles(version string) [][2]string {
	return [][2]string{
		{"app/Chart.yaml", "{apiVersion: v2, name: app, version: " + version + "}"},
		{"app/values.yaml", "{a: chart, b: chart, c: chart, d: chart, e: chart}"},
		{"app/templates/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  version: is-{{ .Chart.Version }}\n" +
			"  values: {{ range .Values }}{{ . }}/{{ end }}\n"},
	}
}

func siteChart(version string) []byte {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, file := range siteChartFiles(version) {
		_ = archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = archive.Write([]byte(file[1]))
	}
	_, _ = archive.Close(), zipper.Close()
	return packed.Bytes()
}

func siteSum(version string) string { return fmt.Sprintf("%x", sha256.Sum256(siteChart(version))) }

// site is a server on loopback that may want the login, and notes whether it got one.
type site struct {
	*httptest.Server
	mu               sync.Mutex
	locked, gotLogin bool
}

func (w workstation) serve(start func(http.Handler) *httptest.Server, handler http.Handler) *site {
	s := &site{}
	s.Server = start(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		login := r.Header.Get("Authorization")
		refused := s.locked && login != "Basic "+siteLogin
		s.gotLogin = s.gotLogin || login != "" || strings.Contains(r.RequestURI+r.Referer(), sitePassword)
		if s.mu.Unlock(); refused {
			reply.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(reply, "refused "+login, http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(reply, r)
	}))
	w.Cleanup(s.Close)
	return s
}

func (s *site) lock() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.locked = true
}

// sawLogin reports whether a login has come since the last call.
func (s *site) sawLogin() (saw bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	saw, s.gotLogin = s.gotLogin, false
	return saw
}

func (s *site) host() string { return s.Listener.Addr().String() }

// siteIndex lists each version at an address that starts with prefix.
func siteIndex(prefix string) string {
	index := "apiVersion: v1\nentries:\n  app:\n"
	for _, version := range siteVersions {
		index += fmt.Sprintf("  - {version: %s, digest: %s, urls: ['%sapp-%[1]s.tgz']}\n", version, siteSum(version), prefix)
	}
	return index
}

func siteRepository(index string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if file, isChart := strings.CutPrefix(r.URL.Path, "/charts/app-"); isChart {
			_, _ = w.Write(siteChart(strings.TrimSuffix(file, ".tgz")))
		} else if r.URL.Path == "/charts/index.yaml" {
			_, _ = io.WriteString(w, index)
		} else {
			http.NotFound(w, r)
		}
	}
}

func (w workstation) repository(index string) *site {
	return w.serve(httptest.NewServer, siteRepository(index))
}

// registry holds each version as helm push stores it.
func (w workstation) registry() *site {
	s := w.serve(httptest.NewServer, registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	for _, version := range siteVersions {
		base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), "application/vnd.cncf.helm.config.v1+json")
		image, err := mutate.AppendLayers(base, static.NewLayer([]byte("signed"), "application/vnd.cncf.helm.chart.provenance.v1.prov"),
			static.NewLayer(siteChart(version), "application/vnd.cncf.helm.chart.content.v1.tar+gzip"))
		w.check(err)
		tag, err := name.NewTag(s.host() + "/charts/app:" + strings.ReplaceAll(version, "+", "_"))
		w.check(err)
		w.check(remote.Write(tag, image))
	}
	return s
}

func TestChartVersionIsChosen(t *testing.T) {
	w := newWorkstation(t)
	repository, registry := w.repository(siteIndex("")).URL+"/charts", "oci://"+w.registry().host()+"/charts"
	for _, from := range []string{"app --repo " + repository, "app --repo " + registry + "/", registry + "/app"} {
		line := "render -f " + from
		w.expect(0, line, "is-2.0.0+build.1", "the latest version of chart app is 2.0.0+build.1")
		line += " --chart-version "
		w.expect(0, line+"1.2.0", "is-1.2.0", "sha256: "+siteSum("1.2.0"))
		w.expect(0, line+"v1.2.0", "is-1.2.0")
		w.expect(0, line+"2.0.0+build.1", "is-2.0.0+build.1")
		w.expect(0, line+"3.0.0-rc.1", "is-3.0.0-rc.1")
		w.expect(0, line+"^1", "is-1.10.0", "the newest version of chart app in ^1 is 1.10.0")
		w.expect(0, line+">=1", "is-2.0.0+build.1")
		w.expect(0, line+">=1.0.0-0", "is-3.0.0-rc.1")
		w.expect(2, line+"1.3.0", "no version that matches 1.3.0; its newest is 3.0.0-rc.1")
		w.expect(2, line+"newest", "neither a version nor a range")
	}
	w.expect(0, "render -f "+registry+"/app:1.2.0", "is-1.2.0")
	w.expect(0, "render -f "+registry+"/app:2.0.0+build.1", "is-2.0.0+build.1")
	w.expect(2, "render -f "+registry+"/app:1.2.0 --chart-version 1.10.0", "version is 1.2.0, and 1.10.0 is asked for")
	w.expect(2, "render -f "+registry+"/ap", "404 Not Found")
	w.expect(2, "render -f ap --repo "+repository, `no chart ap; the nearest name is "app"`)
	w.expect(2, "render -f app --repo "+repository+"/other", "index.yaml: the server answered 404")
	w.expect(2, "render -f app --repo stable", "the repository's https:// or oci:// address")
}

func TestShapesOfAnIndex(t *testing.T) {
	w := newWorkstation(t)
	sum, registry := siteSum("1.2.0"), w.registry()
	entry := func(fields string) string { return "entries: {app: [{version: 1.2.0, " + fields + "}]}" }
	const relative = "urls: [app-1.2.0.tgz]"
	for _, test := range []struct {
		index string
		code  int
		want  string
	}{
		{entry("urls: [/charts/app-1.2.0.tgz]"), 0, "is-1.2.0"},
		{entry("urls: ['oci://" + registry.host() + "/charts/app:1.2.0'], digest: " + siteSum("the manifest's")), 0, "is-1.2.0"},
		{entry(relative + ", digest: 'sha256:" + strings.ToUpper(sum) + "'"), 0, "is-1.2.0"},
		{`{"entries": {"app": [{"version": "1.2.0", "description": "\ud83d\ude00", "urls": ["app-1.2.0.tgz"]}]}}`, 0, "is-1.2.0"},
		{"a: &a " + strings.Repeat("x", 1<<18) + "\nb: [" + strings.Repeat("*a,", 1<<10) + "]\n" + entry(relative), 2, "aliases expand"},
		{entry(relative + ", digest: " + siteSum("another")), 2, "has sha256 " + sum + ", and the repository's index says"},
		{entry("urls: [app-1.10.0.tgz]"), 2, "version is 1.10.0, and 1.2.0 is asked for"},
		{entry("urls: []"), 2, "has no versions"},
		{"<html>Sign in</html>", 2, "not the index of a chart repository"},
	} {
		w.expect(test.code, "render -f app --chart-version 1.2.0 --repo "+w.repository(test.index).URL+"/charts/", test.want)
	}

	// Some servers call every gzipped file an encoding, and the digest is that of the file.
	encoding := w.serve(httptest.NewServer, http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			reply.Header().Set("Content-Encoding", "gzip")
		}
		siteRepository(siteIndex(""))(reply, r)
	}))
	w.expect(0, "render -f app --chart-version 1.2.0 --repo "+encoding.URL+"/charts", sum)
}

func TestLoginOfARepository(t *testing.T) {
	w := newWorkstation(t)
	store := func(s *site, path, more string) {
		w.write("repositories.yaml", "repositories:\n- {name: a, url: '%s', username: reader, password: %s%s}",
			s.URL+path, sitePassword, more)
	}
	own := w.repository(siteIndex(""))
	own.lock()
	line := "render -f app --repo " + own.URL + "/charts"
	w.expect(2, line, "401 Unauthorized", "helm repo add")
	w.expect(0, strings.Replace(line, "//", "//reader:"+sitePassword+"@", 1), "is-2.0.0")
	w.expect(2, strings.Replace(line, "//", "//other:"+sitePassword+"@", 1), "401 Unauthorized")
	store(own, "/chart", "")
	w.expect(2, line, "401 Unauthorized")
	store(own, "/charts/", "")
	w.expect(0, line, "is-2.0.0")
	w.expect(0, "render -f "+own.URL+"/charts/app-1.2.0.tgz", "is-1.2.0")
	w.write("repositories.yaml", "repositories: [{password: *%s}]", sitePassword)
	w.expect(2, line, "repositories.yaml: Helm's list of repositories is malformed")

	other := w.repository(siteIndex(""))
	pointing := w.repository(siteIndex(other.URL + "/charts/"))
	redirecting := w.serve(httptest.NewServer, http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		http.Redirect(reply, r, other.URL+r.URL.Path, http.StatusFound)
	}))
	t.Setenv("SITE_TOKEN", sitePassword)
	for _, origin := range []*site{pointing, redirecting} {
		store(origin, "/charts", "")
		for _, source := range []string{
			"repo: '" + origin.URL + "/charts'", "repo: '" + origin.URL + "/charts', tokenEnv: SITE_TOKEN",
			"repo: 'http://reader:" + sitePassword + "@" + origin.host() + "/charts?key=" + sitePassword + "'",
		} {
			w.configure("ref: app, " + source)
			if w.expect(0, "render -c c/installer.yaml", "is-2.0.0"); !origin.sawLogin() || other.sawLogin() {
				t.Errorf("%s: the login went to the wrong host", source)
			}
		}
	}

	store(pointing, "/charts", ", pass_credentials_all: true")
	line = "render -f app --repo " + pointing.URL + "/charts"
	if w.expect(0, line, "is-2.0.0"); !other.sawLogin() {
		t.Error("--pass-credentials was not honoured")
	}
	if w.expect(2, line+" --mirror "+other.URL, "404"); other.sawLogin() {
		t.Error("the mirror got the repository's login")
	}
}

func TestLoginOfARegistry(t *testing.T) {
	w := newWorkstation(t)
	s := w.registry()
	s.lock()
	line := "render --chart-version ^1 -f oci://" + s.host() + "/charts/app"
	w.expect(2, line, "401 Unauthorized", "helm registry login")
	w.expect(2, strings.Replace(line, "//", "//reader:"+sitePassword+"@", 1), "docker login")
	for _, file := range []string{"registry.json", "docker/config.json"} {
		const logins = `{"auths": {%q: {"auth": %q}}}`
		w.write(file, logins, "127.0.0.1:1", siteLogin)
		if w.expect(2, line, "401 Unauthorized"); s.sawLogin() {
			t.Errorf("%s: the registry got another host's login", file)
		}
		w.write(file, logins, s.host(), base64.StdEncoding.EncodeToString([]byte("other:"+sitePassword)))
		w.expect(2, line, "401 Unauthorized")
		w.write(file, logins, s.host(), sitePassword)
		w.expect(2, line, "login")
		w.write(file, logins, s.host(), siteLogin)
		w.expect(0, line, "is-1.10.0")
		w.check(os.Remove(file))
		s.sawLogin()
	}
}

func TestChartOverHTTPS(t *testing.T) {
	w := newWorkstation(t)
	s := w.serve(func(handler http.Handler) *httptest.Server {
		server := httptest.NewUnstartedServer(handler)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		return server
	}, siteRepository(siteIndex("")))
	w.write("c/ca.pem", "%s", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
	archive := s.URL + "/charts/app-1.2.0.tgz"
	w.expect(2, "render -f "+archive, "caFile")
	w.configure("ref: '" + archive + "', caFile: ca.pem, version: ^1, values: {a: inline}")
	w.expect(0, "render -c c/installer.yaml", "is-1.2.0", "inline/chart")
	w.write("repositories.yaml", "repositories: [{url: '%s/charts', caFile: c/ca.pem}]", s.URL)
	w.expect(0, "render -f app --repo "+s.URL+"/charts", "is-2.0.0")
}

func TestPinnedChart(t *testing.T) {
	w := newWorkstation(t)
	// The index is wrong, which a pin overrules.
	repository, registry := w.repository(strings.ReplaceAll(siteIndex(""), siteSum("1.2.0"), siteSum("another"))), w.registry()
	for s, from := range map[*site]string{
		repository: "ref: app, repo: '" + repository.URL + "/charts'", registry: "ref: 'oci://" + registry.host() + "/charts/app'",
	} {
		pinned := from + ", sha256: " + siteSum("1.2.0") + ", version: "
		w.configure(pinned + "1.2.0")
		w.expect(0, "render -c c/installer.yaml", "is-1.2.0")
		for _, version := range []string{"1.10.0", "^1"} {
			w.configure(pinned + version)
			w.expect(2, "render -c c/installer.yaml", "installer.yaml:6: the content has sha256 "+siteSum("1.10.0"), "but is pinned")
		}
		s.lock()
		w.configure(pinned + "1.2.0")
		w.expect(0, "render -c c/installer.yaml", "is-1.2.0")
	}
}

func TestMirrorOfCharts(t *testing.T) {
	w := newWorkstation(t)
	repository, registry := w.repository(siteIndex("")), w.registry()
	values := w.repository("a: remote")
	withValues := " --values " + values.URL + "/charts/index.yaml"
	fromRepository, fromRegistry := "app --repo "+repository.URL+"/charts", "oci://"+registry.host()+"/charts/app"
	sources := map[string]string{repository.URL + "/charts/app-3.0.0-rc.1.tgz": "3.0.0-rc.1", fromRegistry + ":1.10.0": "1.10.0"}
	for _, from := range []string{fromRepository, fromRegistry} {
		sources[from] = "2.0.0+build.1"
		for asked, version := range map[string]string{"1.2.0": "1.2.0", "^1": "1.10.0", "2.0.0+build.1": "2.0.0+build.1"} {
			sources[from+" --chart-version "+asked] = version
		}
	}
	for from, version := range sources {
		w.expect(0, "mirror copy -f "+from+withValues, siteSum(version))
	}
	for _, s := range []*site{repository, registry, values} {
		s.lock()
	}
	for _, mirror := range []string{"copy", w.serve(httptest.NewServer, http.FileServer(http.Dir("copy"))).URL} {
		for from, version := range sources {
			w.expect(0, "render --mirror "+mirror+" -f "+from+withValues, "is-"+version, "remote/chart")
		}
	}
	w.expect(2, "render --mirror copy --chart-version 1.10.0 -f "+fromRepository, "the mirror lacks", "app-1.10.0.tgz")
}

func TestChartKeysOfTheConfig(t *testing.T) {
	w := newWorkstation(t)
	for _, file := range siteChartFiles("1.2.0") {
		w.write("c/"+file[0], "%s", file[1])
	}
	w.write("c/one.yaml", "{a: one, b: one, c: one, d: one, e: one}")
	w.write("c/two.yaml", "{b: two, c: two, d: two, e: two}")
	w.write("flag.yaml", "{d: flag, e: flag}")
	w.write("c/bad.yaml", "a: b\npassword: *%s", sitePassword)
	w.write("c/plain.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
	const line = "render -c c/installer.yaml"
	w.configure("ref: app, valuesFiles: [one.yaml, two.yaml], values: {c: inline, d: inline, e: inline}, " +
		"valuesFrom: [{kind: Secret, name: a}]")
	w.expect(0, line+" --values flag.yaml --set e=set", "one/two/inline/flag/set/", "installer.yaml:6: valuesFrom is left out")

	repository := w.repository(siteIndex("")).URL + "/charts"
	w.configure("ref: app, repo: '" + repository + "', version: 1.10")
	w.expect(0, line, "is-1.10.0")
	w.expect(0, line+" --chart-version 1.2.0", "is-1.2.0")

	for source, want := range map[string]string{
		"ref: app, repo: stable":                                    "installer.yaml:6: repo must be an https:// or oci:// address",
		"ref: 'oci://127.0.0.1:1/app', repo: " + repository:         "installer.yaml:6: with repo, ref must be the chart's name",
		"ref: app, version: 2.0.0":                                  "version is 1.2.0, and 2.0.0 is asked for",
		"ref: app, version: newest":                                 "installer.yaml:6: version must be",
		"ref: app, values: [a]":                                     "installer.yaml:6: values must be a map",
		"ref: app, values: 'password: " + sitePassword + "'":        "installer.yaml:6: values must be a map",
		"ref: app, valuesFiles: one.yaml":                           "installer.yaml:6: valuesFiles must be a list",
		"ref: app, valuesFiles: ['']":                               "installer.yaml:6: an entry of valuesFiles is empty",
		"ref: app, valuesFiles: [none.yaml]":                        "none.yaml: no such file",
		"ref: app, valuesFiles: [bad.yaml]":                         "bad.yaml:2: an alias names no earlier anchor",
		"ref: app, valueFiles: [one.yaml]":                          `the nearest valid key is "valuesFiles"`,
		"ref: app, valuesFrom: [{kind: secret, name: a}]":           "installer.yaml:6: an entry of valuesFrom needs kind",
		"ref: app, valuesFrom: [{kind: Secret, name: a, key: a/b}]": "installer.yaml:6: key must be",
		"ref: app, valuesFrom: [{kind: Secret, nam: a}]":            `the nearest valid key is "name"`,
		"ref: plain.yaml, values: {a: b}":                           "installer.yaml:6 is not a chart",
		"ref: app}\n  - {ref: app":                                  "installer.yaml:7 is a second chart",
	} {
		w.configure(source)
		w.expect(2, line, want)
	}
}
