package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	configHead    = "apiVersion: staged-installer/v1\nkind: Installation\n"
	plainManifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}"
)

func (w workstation) wantFile(file, format string, args ...any) {
	w.Helper()
	got, err := os.ReadFile(file)
	if want := fmt.Sprintf(format, args...); err != nil || string(got) != want {
		w.Errorf("%s is (%v)\n%s\nwant\n%s", file, err, got, want)
	}
}

func TestPinFollowsEachKindOfSource(t *testing.T) {
	w := newWorkstation(t)
	repository, registry := w.repository(siteIndex("")).URL+"/charts", "oci://"+w.registry().host()+"/charts/app"
	for _, source := range []string{"ref: app, repo: '" + repository + "', version: %s", "ref: '" + registry + "', version: %s",
		"ref: '" + registry + ":%s'", "ref: '" + repository + "/app-%s.tgz'"} {
		file := configHead + "mirror: not-yet-filled\nreleases: # ours\n- {name: a, sources: [{ref: local.yaml}, {" + source + "%s}]}\n"
		w.write("installer.yaml", file, "1.2.0", "")
		w.expect(3, "pin -c installer.yaml --check", "installer.yaml:5", "missing", siteSum("1.2.0"))
		w.wantFile("installer.yaml", file, "1.2.0", "")
		w.expect(0, "pin -c installer.yaml", "pinned", "Wrote installer.yaml")
		w.wantFile("installer.yaml", file, "1.2.0", ", sha256: "+siteSum("1.2.0"))
		w.expect(0, "pin -c installer.yaml --check", "current")

		w.write("installer.yaml", file, "1.10.0", ", sha256: "+siteSum("1.2.0"))
		w.expect(3, "pin -c installer.yaml --check -o json", `"state": "stale"`, `"found": "`+siteSum("1.2.0"), `"written": []`)
		w.expect(0, "pin -c installer.yaml")
		w.wantFile("installer.yaml", file, "1.10.0", ", sha256: "+siteSum("1.10.0"))
	}
}

func TestPinOfACatalogueEntryKeepsTheFilesModeAndLink(t *testing.T) {
	w := newWorkstation(t)
	w.write("copy/download.elastic.co/downloads/eck/3.1.0/crds.yaml", plainManifest)
	w.write("copy/download.elastic.co/downloads/eck/3.1.0/operator.yaml", plainManifest+"\n")
	w.configure("ref: eck@3.1.0")
	w.check(os.Chmod("c/installer.yaml", 0o440))
	w.check(os.Symlink("c/installer.yaml", "link.yaml"))
	w.expect(0, "pin -c link.yaml --mirror copy")
	w.expect(0, "render -c c/installer.yaml --mirror copy")
	entries, err := os.ReadDir("c")
	w.check(err)
	if info, _ := entries[0].Info(); len(entries) != 1 || info.Mode() != 0o440 {
		t.Errorf("the folder has %v, with mode %v", entries, info.Mode())
	}
	// The cache now holds the pinned content, and must not hide a change.
	w.write("copy/download.elastic.co/downloads/eck/3.1.0/crds.yaml", plainManifest+"\n")
	w.expect(3, "pin -c c/installer.yaml --mirror copy --check", "stale")
}

func TestPinWritesNothingUnlessAllCanBePinned(t *testing.T) {
	w := newWorkstation(t)
	repository := w.repository(siteIndex("")).URL + "/charts"
	const file = configHead + "releases:\n- {name: a, sources: [{ref: '%s/app-1.2.0.tgz'}]}\n- {name: b, sources: [{%s}]}"
	for source, want := range map[string]string{
		"ref: app, repo: '" + repository + "', version: ^1":                  "installer.yaml:5: app cannot be pinned: without an exact version",
		"ref: app, repo: '" + repository + "'":                               "without an exact version",
		"ref: '" + repository + "/none.yaml'":                                "404 Not Found",
		"ref: '" + w.repository("<html>Sign in").URL + "/charts/index.yaml'": "an HTML or XML page",
	} {
		w.write("installer.yaml", file, repository, source)
		w.expect(2, "pin -c installer.yaml", want)
		w.wantFile("installer.yaml", file, repository, source)
		w.expect(0, "pin -c installer.yaml --name a", "Wrote")
	}
	w.configure("ref: app, repo: '" + repository + "', version: ^1")
	w.expect(3, "pin -c c/installer.yaml --check", "without an exact version")
	w.expect(2, "pin", "with -c")
	w.expect(2, "pin -c -", "cannot be stdin")

	editing := w.serve(httptest.NewServer, http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		w.write("c/installer.yaml", "edited")
		_, _ = fmt.Fprint(reply, plainManifest)
	}))
	w.configure("ref: '" + editing.URL + "'")
	w.expect(2, "pin -c c/installer.yaml", "has changed since it was read")
	w.wantFile("c/installer.yaml", "edited")
}

func TestAnOverlayThatChangesTheVersionNeedsItsOwnPin(t *testing.T) {
	w := newWorkstation(t)
	const overlay, files = "releases:\n- name: a\n  sources:\n  - ref: app\n    version: 1.10.0%s\n", " -c c/installer.yaml -c envs/next.yaml"
	w.configure("ref: app, repo: '" + w.repository(siteIndex("")).URL + "/charts', version: 1.2.0")
	w.write("envs/next.yaml", overlay, "")
	w.expect(0, "pin -c c/installer.yaml")
	w.expect(0, "render -c c/installer.yaml", "is-1.2.0")
	w.expect(2, "render"+files, "envs/next.yaml:4: this changes the version or repo of app, which is pinned in c/installer.yaml:6")
	w.expect(3, "pin --check"+files, "missing")
	w.expect(0, "pin"+files, "Wrote envs/next.yaml")
	w.wantFile("envs/next.yaml", overlay, "\n    sha256: "+siteSum("1.10.0"))
	w.expect(0, "render"+files, "is-1.10.0")
	w.expect(0, "pin --check -c c/installer.yaml")

	w.write("envs/next.yaml", "releases: [{name: a, sources: [{ref: app, values: {a: b}}]}]")
	w.expect(0, "pin"+files, "c/installer.yaml:6", "current")
	w.write("envs/sum.yaml", "releases: [{name: a, sources: [{ref: app, sha256: %x}]}]", sha256.Sum256(nil))
	w.expect(2, "render -c c/installer.yaml -c envs/sum.yaml -c envs/next.yaml", "envs/sum.yaml:1: the content has sha256")
}

// Renovate and Go both use RE2.
func TestRenovateRuleFindsTheDocumentedVersions(t *testing.T) {
	example, renovate := read(t, "deploy/github/installer.yaml"), read(t, "deploy/github/renovate.json")
	var rule struct {
		CustomManagers []struct {
			ManagerFilePatterns, MatchStrings          []string
			DatasourceTemplate, ExtractVersionTemplate string
		}
	}
	w := newWorkstation(t)
	w.check(json.Unmarshal([]byte(renovate), &rule))
	var found []string
	for _, manager := range rule.CustomManagers {
		if !regexp.MustCompile(strings.Trim(manager.ManagerFilePatterns[0], "/")).MatchString("clusters/installer.production.yaml") {
			t.Errorf("%s misses an overlay", manager.ManagerFilePatterns)
		}
		pattern := regexp.MustCompile(manager.MatchStrings[0])
		for _, match := range pattern.FindAllStringSubmatchIndex(example, -1) {
			found = append(found, string(pattern.ExpandString(nil, manager.DatasourceTemplate+" $registryUrl $depName $currentValue", example, match)))
		}
	}
	if want := []string{
		"github-releases  tektoncd/pipeline 1.15.0", "github-releases  knative/serving 1.23.0", "github-releases  example/operator 2.4.1",
		"helm https://charts.example.com gatekeeper 3.23.0",
		"docker  registry.example.com/charts/app 1.2.0", "docker  registry.example.com:5000/manifests/tools v0.3.0",
	}; !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
	for _, tag := range []string{"v1.2.3", "knative-v1.2.3"} {
		if got := regexp.MustCompile(rule.CustomManagers[0].ExtractVersionTemplate).ReplaceAllString(tag, "$version"); got != "1.2.3" {
			t.Errorf("the tag %s gives %s", tag, got)
		}
	}
	w.write("installer.yaml", "%s", example)
	w.expect(2, "pin -c installer.yaml --mirror none", "the mirror lacks https://charts.example.com/gatekeeper-3.23.0.tgz")
}
