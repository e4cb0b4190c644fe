package chart_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/render"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, filesOf(files)))
	return dir
}

func filesOf(texts map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func archived(files map[string]string) string {
	var packed strings.Builder
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	_ = errors.Join(archive.AddFS(filesOf(files)), archive.Close(), zipped.Close())
	return packed.String()
}

func content(t testing.TB, documents []object.Document) string {
	encoded, err := json.Marshal(object.ObjectsOf(documents))
	must(t, err)
	return string(encoded)
}

func mustDecode(t testing.TB, text string) render.Decoded {
	t.Helper()
	decoded, err := render.Decode("in.yaml", []byte(text))
	must(t, err)
	return decoded
}

func wantBadInput(t testing.TB, err error, text string) {
	t.Helper()
	if message := fmt.Sprint(err); !strings.Contains(message, text) || strings.Contains(message, "hunter2") {
		t.Errorf("got %v, want %q and no secret", err, text)
	}
}
