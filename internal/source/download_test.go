package source

import (
	"context"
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

const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantBadInput(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want %q as bad input", err, text)
	}
}

func fetch(t *testing.T, loader Loader, source config.Source) (Fetched, error) {
	return loader.Fetch(t.Context(), source)
}

func acceptAny(context.Context, File) error { return nil }

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func serveManifest(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, manifest) }

func TestTokenStaysWithItsHost(t *testing.T) {
	t.Setenv("TEST_TOKEN", "hunter2\n")
	var seen []string
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen = append(seen, r.Header.Get("Authorization")+r.Referer())
		serveManifest(w, r)
	})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen = append(seen, r.Header.Get("Authorization"))
		http.Redirect(w, r, other.URL, http.StatusFound)
	})
	source := config.Source{Ref: origin.URL + "/a?key=hunter2", TokenEnv: "TEST_TOKEN"}
	_, direct := fetch(t, Loader{}, source)
	_, mirrored := fetch(t, Loader{Mirror: other.URL}, source)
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
			serveManifest(w, r)
		}
	})
	_, err := fetch(t, Loader{}, config.Source{Ref: server.URL})
	must(t, err)
}

func TestPrivateCA(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(serveManifest))
	defer server.Close()
	_, err := fetch(t, Loader{}, config.Source{Ref: server.URL})
	wantBadInput(t, err, "set caFile")
	ca := filepath.Join(t.TempDir(), "ca")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	must(t, os.WriteFile(ca, certificate, 0o600))
	_, err = fetch(t, Loader{}, config.Source{Ref: server.URL, CAFile: ca})
	must(t, err)
}

func TestPinnedContentOutlivesItsOrigin(t *testing.T) {
	var page atomic.Value
	page.Store(manifest)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, page.Load()) })
	loader, mirror := Loader{CacheDir: t.TempDir()}, t.TempDir()
	source := config.Source{Ref: server.URL + "/../../a.yaml", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(manifest)))}
	digests, err := loader.Copy(t.Context(), []config.Source{source, {Ref: "local.yaml"}}, mirror, acceptAny)
	if err != nil || len(digests) != 1 || digests[0].SHA256 != source.SHA256 {
		t.Fatalf("%v: %v", digests, err)
	}

	page.Store("[ not even YAML")
	_, cached := fetch(t, loader, source)
	_, mirrored := fetch(t, Loader{Mirror: mirror}, source)
	must(t, errors.Join(cached, mirrored))

	_, err = fetch(t, Loader{Mirror: mirror}, config.Source{Ref: source.Ref + "?ref=hunter2"})
	wantBadInput(t, err, "the mirror lacks")

	must(t, os.WriteFile(loader.cachePath(source.SHA256, source.Ref), []byte("other"), 0o600))
	_, err = fetch(t, loader, source)
	wantBadInput(t, err, "but is pinned to")
}
