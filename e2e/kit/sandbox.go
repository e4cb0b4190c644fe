//go:build linux

package kit

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/staged-installer/installer/manifests"
)

// FillSandbox puts the files that the task pages of docs/ use into a folder.
func FillSandbox(home string) error {
	return errors.Join(
		os.CopyFS(filepath.Join(home, "sample-chart"), os.DirFS(filepath.Join(Root(), "manifests", "sample-chart"))),
		os.CopyFS(filepath.Join(home, "deploy"), os.DirFS(filepath.Join(Root(), "deploy"))),
		os.WriteFile(filepath.Join(home, "release.yaml"), []byte(manifests.Sample), 0o644),
	)
}
