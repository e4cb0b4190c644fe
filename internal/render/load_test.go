package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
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

func load(t *testing.T, sources ...config.Source) (Loaded, error) {
	return loadWith(t, &source.Loader{}, config.Release{Namespace: "ns", Sources: sources})
}

func loadWith(t *testing.T, loader *source.Loader, release config.Release) (Loaded, error) {
	sources, err := Reader{Loader: loader}.Read(t.Context(), release)
	if err != nil {
		return Loaded{}, err
	}
	loaded, err := sources.Render(t.Context(), chart.Cluster{Now: time.Now()})
	loaded.Notices = append(sources.Notices(), loaded.Notices...)
	return loaded, err
}

func wantBadInput(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || errors.Is(err, source.ErrUnavailable) || strings.Contains(err.Error(), "hunter2") {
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
		if loaded, err := load(t, config.Source{Ref: ref}); err != nil || content(t, loaded.Documents) != want {
			t.Errorf("%s: %v: %s", ref, err, content(t, loaded.Documents))
		}
	}
}

func TestSourcesThatAreRefused(t *testing.T) {
	dir := folder(t, map[string]string{
		"out.tgz": archived(map[string]string{"../x.yaml": clean}), "cut.tgz": archived(map[string]string{"x.yaml": clean})[:100],
		"bomb.gz":     strings.Repeat(zipped(make([]byte, 1<<20)), source.MaxBytes>>20+1),
		"many/a.yaml": strings.Repeat("[\n---\n", maxDocuments), "many/b.yaml": first,
		"two/a.yaml": first, "two/b.yaml": "\n" + strings.Replace(first, "one", "uno", 1),
	})
	for ref, want := range map[string]string{
		dir + "/out.tgz":                   "outside the archive's folder",
		dir + "/cut.tgz":                   "unexpected EOF",
		dir + "/bomb.gz":                   "larger than 256 MiB",
		dir + "/many":                      "many: more than 50000 objects",
		dir + "/two":                       "b.yaml:2: ConfigMap/a is also at " + dir + "/two/a.yaml:1",
		"tekton-pipeline@v1.15.0":          "such as tekton-pipelines@VERSION",
		"tekton-pipelines@latest":          "give an exact version",
		"http://u:hunter2@files.invalid/a": "plain http://",
		"https://u:hunter2/x@/a":           "not a valid",
	} {
		_, err := load(t, config.Source{Ref: ref})
		wantBadInput(t, err, want)
	}
}

func TestPinOfAKustomizationCoversWhatWasBuilt(t *testing.T) {
	dir := folder(t, map[string]string{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": first})
	loaded, err := load(t, config.Source{Ref: dir})
	must(t, err)
	pinned := config.Source{Ref: dir, SHA256: loaded.Digests[0].SHA256}
	must(t, os.WriteFile(filepath.Join(dir, "unused.yaml"), []byte(second), 0o644))
	_, err = load(t, pinned)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "a.yaml"), []byte(second), 0o644))
	_, err = load(t, pinned)
	wantBadInput(t, err, "but is pinned to")
}
