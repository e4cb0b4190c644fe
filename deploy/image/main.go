// Command image packs static installer binaries into a container image, without Docker.
//
//	image -name REGISTRY/NAME:TAG [-archive FILE] [-roots FILE] ARCH=BINARY...
//
// It pushes the image, with Docker's credentials, unless -archive names an OCI archive to write.
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const rootsPath = "/etc/ssl/certs/ca-certificates.crt"

func main() {
	reference := flag.String("name", "", "the image's name")
	archive := flag.String("archive", "", "write an OCI archive, and do not push")
	roots := flag.String("roots", rootsPath, "the CA roots to include")
	flag.Parse()
	if err := run(*reference, *archive, *roots, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(reference, archive, roots string, binaries []string) error {
	tag, err := name.NewTag(reference)
	if err != nil {
		return err
	}
	var index v1.ImageIndex = empty.Index
	for _, binary := range binaries {
		architecture, path, _ := strings.Cut(binary, "=")
		image, err := build(architecture, path, roots)
		if err != nil {
			return err
		}
		platform := &v1.Platform{OS: "linux", Architecture: architecture}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	if archive == "" {
		return remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	return writeArchive(archive, tag, index)
}

func build(architecture, binary, roots string) (v1.Image, error) {
	var content bytes.Buffer
	files := tar.NewWriter(&content)
	add := func(path, source string, mode int64) error {
		data, readErr := os.ReadFile(source)
		headerErr := files.WriteHeader(&tar.Header{Name: path[1:], Mode: mode, Size: int64(len(data))})
		_, writeErr := files.Write(data)
		return errors.Join(readErr, headerErr, writeErr)
	}
	if err := errors.Join(add("/installer", binary, 0o755), add(rootsPath, roots, 0o644), files.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532:65532", Entrypoint: []string{"/installer"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func writeArchive(path string, tag name.Tag, index v1.ImageIndex) error {
	dir, err := os.MkdirTemp("", "image")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	folder, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	names := map[string]string{"io.containerd.image.name": tag.Name(), "org.opencontainers.image.ref.name": tag.TagStr()}
	if err := folder.AppendIndex(index, layout.WithAnnotations(names)); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close())
}
