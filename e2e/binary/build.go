package binary

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// Build is the installer of this tree, for a test package two folders below its root. It is built on first use.
type Build struct {
	once sync.Once
	dir  string
	err  error
}

// Path returns where the binary is.
func (b *Build) Path() (string, error) {
	b.once.Do(func() { b.err = b.build() })
	return filepath.Join(b.dir, "installer"), b.err
}

// Remove deletes the binary, if it was built.
func (b *Build) Remove() { _ = os.RemoveAll(b.dir) }

func (b *Build) build() (err error) {
	// go test caches a result until a file or folder that the test itself read has changed.
	for _, sources := range []string{"../../cmd", "../../internal", "../../manifests"} {
		_ = filepath.WalkDir(sources, func(string, fs.DirEntry, error) error { return nil })
	}
	b.dir, err = os.MkdirTemp("", "installer-")
	if err != nil {
		return err
	}
	build := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", b.dir, "../../cmd/installer")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the installer: %w\n%s", err, output)
	}
	return nil
}
