package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/config"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func zipped(content []byte) string {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write(content)
	_ = writer.Close()
	return packed.String()
}

func archived(files map[string]string) string {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_ = archive.Close()
	return zipped(packed.Bytes())
}

func load(t *testing.T, loader Loader, sources ...config.Source) (Loaded, error) {
	return loader.Load(t.Context(), config.Release{Namespace: "ns", Sources: sources})
}

func wantBadInput(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want %q as bad input", err, text)
	}
}

func TestEveryLayoutGivesTheSameObjects(t *testing.T) {
	const ownConfig = "apiVersion: staged-installer/v1\nkind: Installation\nreleases: [{name: a, sources: [{ref: .}]}]"
	mixed := map[string]string{"a.YAML": first, "sub/b.yml": second, "sub/c.json": firstJSON, "README.md": "# text", "installer.yaml": ownConfig, ".git/x.yaml": "["}
	kustomization := map[string]string{"top/kustomization.yaml": "resources: [a.yaml]", "top/a.yaml": clean, "top/unused.yaml": "["}
	mounted := folder(t, map[string]string{"..2026_01_01/a.yaml": clean})
	must(t, errors.Join(os.Symlink("..2026_01_01", filepath.Join(mounted, "..data")), os.Symlink("..data/a.yaml", filepath.Join(mounted, "a.yaml")),
		os.Symlink(".", filepath.Join(mounted, "loop"))))
	packed := folder(t, map[string]string{"a.gz": zipped([]byte(clean)), "a.tar.gz": archived(mixed), "k.tgz": archived(kustomization)})
	want := content(t, mustDecode(t, clean).Documents)
	for _, ref := range []string{
		folder(t, mixed), mounted, folder(t, kustomization) + "/top", folder(t, kustomization) + "/top/kustomization.yaml",
		packed + "/a.gz", packed + "/a.tar.gz", packed + "/k.tgz",
	} {
		if loaded, err := load(t, Loader{}, config.Source{Ref: ref}); err != nil || content(t, loaded.Documents) != want {
			t.Errorf("%s: %v: %s", ref, err, content(t, loaded.Documents))
		}
	}
}

func TestSourcesThatAreRefused(t *testing.T) {
	dir := folder(t, map[string]string{
		"out.tgz": archived(map[string]string{"../x.yaml": clean}), "cut.tgz": archived(map[string]string{"x.yaml": clean})[:100],
		"bomb.gz":    strings.Repeat(zipped(make([]byte, 1<<20)), maxBytes>>20+1),
		"two/a.yaml": first, "two/b.yaml": "\n" + strings.Replace(first, "one", "uno", 1),
	})
	for ref, want := range map[string]string{
		dir + "/out.tgz":                   "outside the archive's folder",
		dir + "/cut.tgz":                   "unexpected EOF",
		dir + "/bomb.gz":                   "larger than 256 MiB",
		dir + "/two":                       "b.yaml:2: ConfigMap/a is also at " + dir + "/two/a.yaml:1",
		"tekton-pipeline@v1.15.0":          "such as tekton-pipelines@VERSION",
		"tekton-pipelines@latest":          "give an exact version",
		"http://u:hunter2@files.invalid/a": "plain http://",
		"https://u:hunter2/x@/a":           "not a valid",
	} {
		_, err := load(t, Loader{}, config.Source{Ref: ref})
		wantBadInput(t, err, want)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func serveClean(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, clean) }

func TestTokenStaysWithItsHost(t *testing.T) {
	t.Setenv("TEST_TOKEN", "hunter2\n")
	var seen []string
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen = append(seen, r.Header.Get("Authorization")+r.Referer())
		serveClean(w, r)
	})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen = append(seen, r.Header.Get("Authorization"))
		http.Redirect(w, r, other.URL, http.StatusFound)
	})
	source := config.Source{Ref: origin.URL + "/a?key=hunter2", TokenEnv: "TEST_TOKEN"}
	_, direct := load(t, Loader{}, source)
	_, mirrored := load(t, Loader{Mirror: other.URL}, source)
	must(t, errors.Join(direct, mirrored))
	if got := fmt.Sprintf("%q", seen); got != `["Bearer hunter2" "" ""]` {
		t.Errorf("headers: %s", got)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	var first atomic.Int64
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if first.CompareAndSwap(0, time.Now().UnixNano()) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		} else if time.Since(time.Unix(0, first.Load())) >= time.Second {
			serveClean(w, r)
		}
	})
	_, err := load(t, Loader{}, config.Source{Ref: server.URL})
	must(t, err)
}

func TestPrivateCA(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(serveClean))
	defer server.Close()
	_, err := load(t, Loader{}, config.Source{Ref: server.URL})
	wantBadInput(t, err, "set caFile")
	ca := folder(t, map[string]string{"ca": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	_, err = load(t, Loader{}, config.Source{Ref: server.URL, CAFile: ca + "/ca"})
	must(t, err)
}

func TestPinnedContentOutlivesItsOrigin(t *testing.T) {
	var page atomic.Value
	page.Store(clean)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, page.Load()) })
	loader, mirror := Loader{CacheDir: t.TempDir()}, t.TempDir()
	source := config.Source{Ref: server.URL + "/../../a.yaml", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(clean)))}
	digests, err := loader.Copy(t.Context(), []config.Source{source, {Ref: "local.yaml"}}, mirror)
	if err != nil || len(digests) != 1 || digests[0].SHA256 != source.SHA256 {
		t.Fatalf("%v: %v", digests, err)
	}

	page.Store("[ not even YAML")
	_, cached := load(t, loader, source)
	_, mirrored := load(t, Loader{Mirror: mirror}, source)
	must(t, errors.Join(cached, mirrored))

	_, err = load(t, Loader{Mirror: mirror}, config.Source{Ref: source.Ref + "?ref=hunter2"})
	wantBadInput(t, err, "the mirror lacks")

	must(t, os.WriteFile(loader.cachePath(source.SHA256, source.Ref), []byte(first), 0o600))
	_, err = load(t, loader, source)
	wantBadInput(t, err, "but is pinned to")
}
