package main_test

import (
	"os"
	"testing"

	"github.com/staged-installer/installer/e2e/binary"
)

// release is for tests that need the installer as a process of its own. The test binary acts as that; see TestMain.
type release struct{ *binary.Release }

func newRelease(t *testing.T, name string) *release {
	return &release{binary.NewRelease(t, program(t), name)}
}

func program(t *testing.T) binary.Program {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return binary.Program{Path: path, Env: []string{"TEST_AS_INSTALLER=1"}}
}
