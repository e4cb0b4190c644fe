// Package compat checks that the installer still serves the users of each released commit: it opens the state which
// that commit stored, and keeps its commands, flags, config keys and JSON fields.
//
// testdata/released/COMMIT holds what that commit's binary stored and printed. record.sh writes such a folder, and
// nobody edits one.
package compat

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/e2e/binary"
)

const fixtures = "testdata/released"

var (
	given  = flag.String("installer", "", "absolute path of the installer to run, in place of one built from this tree")
	record = flag.String("record", "", "the commit of -installer, which then writes that commit's fixtures; see record.sh")

	built binary.Build
)

func TestMain(m *testing.M) {
	if flag.Parse(); *record != "" {
		if err := prepareRecording(); err != nil {
			fmt.Fprintln(os.Stderr, "-record:", err)
			os.Exit(2)
		}
	}
	code := apiserver.Main(m)
	built.Remove()
	os.Exit(code)
}

// prepareRecording refuses a binary of another commit, because its fixtures would prove nothing.
func prepareRecording() error {
	version, err := exec.CommandContext(context.Background(), *given, "version", "-o", "json").Output()
	if err != nil {
		return fmt.Errorf("running -installer: %w", err)
	}
	var says struct{ Commit string }
	if json.Unmarshal(version, &says) != nil || !strings.HasPrefix(says.Commit, *record) {
		return fmt.Errorf("%s was built from commit %q, not %s", *given, says.Commit, *record)
	}
	return os.MkdirAll(filepath.Join(fixtures, *record), 0o755)
}

// forEachCommit runs a test side by side for every released commit, or only for the one that is being recorded.
func forEachCommit(t *testing.T, test func(t *testing.T, commit string)) {
	t.Parallel()
	folders, err := os.ReadDir(fixtures)
	check(t, err)
	for _, folder := range folders {
		if commit := folder.Name(); folder.IsDir() && (*record == "" || *record == commit) {
			t.Run(commit, func(t *testing.T) {
				t.Parallel()
				test(t, commit)
			})
		}
	}
}

// installer returns the path of the binary under test.
func installer() (string, error) {
	if *given != "" {
		return *given, nil
	}
	return built.Path()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type release struct{ *binary.Release }

func newRelease(t *testing.T, name string) *release {
	return &release{binary.NewRelease(t, program(t), name)}
}

func newShell(t *testing.T, name string) *binary.Shell { return binary.NewShell(t, program(t), name) }

func program(t *testing.T) binary.Program {
	if testing.Short() {
		t.Skip("it builds the installer")
	}
	path, err := installer()
	check(t, err)
	return binary.Program{Path: path}
}
