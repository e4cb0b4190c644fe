//go:build linux

package cluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"runtime"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Image is a static program beside a shell and tini.
type Image struct {
	// Names are the references that pods use; they may hold a digest.
	Names []string
	// Files maps paths in the image to files on this machine.
	Files      map[string]string
	Entrypoint []string
}

// LoadImage puts an image on every node. There is no registry to pull from.
func (c *Cluster) LoadImage(ctx context.Context, image Image) error {
	built, err := c.build(image)
	if err != nil {
		return err
	}
	digest, err := built.ConfigName()
	if err != nil {
		return err
	}
	tag, err := name.NewTag("images.test/built:" + digest.Hex)
	if err != nil {
		return err
	}
	archive := c.path(digest.Hex + ".tar")
	defer func() { _ = os.Remove(archive) }()
	tagged := map[name.Tag]v1.Image{tag: built}
	for _, reference := range image.Names {
		if alias, err := name.NewTag(reference); err == nil && c.Borrowed() {
			tagged[alias] = built
		}
	}
	if err := tarball.MultiWriteToFile(archive, tagged); err != nil {
		return err
	}
	return c.LoadArchive(ctx, archive, tag.String(), image.Names...)
}

var tagBeforeDigest = regexp.MustCompile(`:[^:@/]+@`)

// LoadArchive imports an image archive on every node, and lets the image called stored answer to the names.
func (c *Cluster) LoadArchive(ctx context.Context, archive, stored string, names ...string) error {
	if c.Borrowed() {
		return c.loadIntoBorrowed(ctx, archive)
	}
	for node := 1; node <= c.Nodes; node++ {
		ctr := func(args ...string) error { return c.ctr(ctx, node, args...) }
		err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, Patience(2*time.Minute), true, func(context.Context) (bool, error) {
			_, missing := os.Stat(c.runtimeSocket(node))
			return missing == nil, nil
		})
		if err := errors.Join(err, ctr("images", "import", archive)); err != nil {
			return err
		}
		for _, reference := range names {
			// The runtime looks NAME:TAG@DIGEST up as NAME@DIGEST, and trusts the name that it finds.
			if err := ctr("images", "tag", "--force", stored, tagBeforeDigest.ReplaceAllString(reference, "@")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cluster) build(image Image) (v1.Image, error) {
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777})
	add := func(path, source string) {
		program, readErr := os.ReadFile(source)
		headerErr := archive.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(program))})
		_, writeErr := archive.Write(program)
		err = errors.Join(err, readErr, headerErr, writeErr)
	}
	add("/bin/sh", c.tool("busybox"))
	add("/sbin/tini", c.tool("tini-static"))
	for path, source := range image.Files {
		add(path, source)
	}
	if err := errors.Join(err, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "bin/sleep", Linkname: "sh"}), archive.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressionLevel(gzip.NoCompression))
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532", Entrypoint: image.Entrypoint, Env: []string{"PATH=/ko-app:/bin"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}
