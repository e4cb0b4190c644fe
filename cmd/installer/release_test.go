package main_test

import (
	"os"
	"testing"

	"github.com/staged-installer/installer/e2e/binary"
)

// release is for tests that need the installer as a process of its own. The test binary acts as that; see TestMain.
type release struct{ *binary.Release }

func newRelease(t *testing.T, name string) *release {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return &release{binary.NewRelease(t, binary.Program{Path: path, Env: []string{"TEST_AS_INSTALLER=1"}}, name)}
}
