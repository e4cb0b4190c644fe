package source

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"

	"github.com/staged-installer/installer/internal/config"
)

// versioned returns a manifest that differs for each version.
func versioned(version string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {version: %q}}", version)
}

func serveVersions(w http.ResponseWriter, r *http.Request) {
	_, _ = fmt.Fprint(w, versioned(r.RequestURI))
}

// registryWith serves one artifact for each tag, and returns the repository's address.
func registryWith(t *testing.T, tags ...string) string {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := serve(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))).ServeHTTP)
	repository := strings.TrimPrefix(server.URL, "http://") + "/release"
	for _, tag := range tags {
		image, err := mutate.AppendLayers(empty.Image, static.NewLayer([]byte(versioned(tag)), fluxContent))
		must(t, err)
		reference, err := name.ParseReference(repository + ":" + tag)
		must(t, err)
		must(t, remote.Write(reference, image))
	}
	return ociScheme + repository
}

func TestOldPinDoesNotPassForANewAddress(t *testing.T) {
	web, other := serve(t, serveVersions).URL, serve(t, serveManifest).URL
	repository := registryWith(t, "v1", "v2")
	type address struct{ ref, mirror string }
	for what, change := range map[string][2]address{
		"path":              {{ref: web + "/1.yaml"}, {ref: web + "/2.yaml"}},
		"query":             {{ref: web + "/a?ref=1"}, {ref: web + "/a?ref=2"}},
		"host":              {{ref: web + "/a"}, {ref: other + "/a"}},
		"tag":               {{ref: repository + ":v1"}, {ref: repository + ":v2"}},
		"catalogue version": {{"eck@3.1.0", web}, {"eck@3.2.0", web}},
		"mirror":            {{"eck@3.1.0", web}, {"eck@3.1.0", other}},
	} {
		t.Run(what, func(t *testing.T) {
			before, after, cache := change[0], change[1], t.TempDir()
			loader := Loader{CacheDir: cache, Mirror: before.mirror}
			unpinned, err := loader.Fetch(t.Context(), config.Source{Ref: before.ref})
			must(t, err)
			_, err = loader.Fetch(t.Context(), config.Source{Ref: before.ref, SHA256: unpinned.Digest.SHA256})
			must(t, err)

			loader.Mirror = after.mirror
			stale := config.Source{Ref: after.ref, SHA256: unpinned.Digest.SHA256}
			_, err = loader.Fetch(t.Context(), stale)
			wantBadInput(t, err, "but is pinned to")

			mirror := filepath.Join(t.TempDir(), "mirror")
			_, err = loader.Copy(t.Context(), []config.Source{stale}, mirror, acceptAny)
			wantBadInput(t, err, "but is pinned to")
			if _, err := os.Stat(mirror); err == nil {
				t.Error("the old content was mirrored under the new address")
			}
		})
	}
}
