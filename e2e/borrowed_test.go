//go:build linux

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// The suite's own cluster stands in for a contributor's. It has the images, so the command only lists them.
func TestBorrowedClusterHasUsersAndAnAuditLog(t *testing.T) {
	t.Parallel()
	kit.New(t, shared).NeedsOwnCluster("stand in for another")
	listing := filepath.Join(t.TempDir(), "listing")
	borrowed, err := kit.BorrowCluster(t.Context(), shared.AdminKubeconfig(), "grep -ao 'images.test/[a-z]*:1' >>"+listing)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = borrowed.Stop() })
	e := kit.New(t, borrowed)
	e.Launch(e.Command("cat", listing)).Exits(0, kit.SampleImage, "images.test/installer:1")

	sample := e.Sample()
	e.InOrder(e.Writes(func() { sample.Apply() }), "customresourcedefinitions", "configmaps", "deployments", kit.Arming)
	settled(e, sample)
	e.As(e.Name + "-nobody")
	sample.Run("plan").Exits(1, `User "sample-nobody" cannot list`)
}
