//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/staged-installer/installer/e2e/cluster"
	"github.com/staged-installer/installer/e2e/kit"
)

func TestClusterThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	e := kit.New(t, shared)
	e.NeedsOwnCluster("start a second one")
	tools := t.TempDir()
	e.Check(os.Mkdir(filepath.Join(tools, "bin"), 0o755))
	for _, name := range []string{"tini-static", "busybox"} {
		e.Check(os.Symlink(kit.Bin("tools/bin/"+name), filepath.Join(tools, "bin", name)))
	}
	_, err := cluster.Start(t.Context(), tools, 1)
	if !contains(err, "its control plane has ended") || !contains(err, "bin/ip: no such file") {
		t.Errorf("got %v", err)
	}
}
