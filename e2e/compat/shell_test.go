package compat

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shell runs the installer in a folder that holds testdata/input, with NAME replaced by a release's name.
type shell struct {
	t         *testing.T
	name, dir string
	env       []string
}

func newShell(t *testing.T, name string) *shell {
	s := &shell{t: t, name: name, dir: t.TempDir()}
	s.env = []string{"HOME=" + t.TempDir(), "INSTALLER_STATE_NAMESPACE=" + s.stateNamespace()}
	inputs, err := filepath.Glob("testdata/input/*.yaml")
	check(t, err)
	for _, chart := range []string{"keys", "generating"} {
		check(t, os.CopyFS(filepath.Join(s.dir, chart), os.DirFS("testdata/input/"+chart)))
	}
	for _, input := range inputs {
		content, err := os.ReadFile(input)
		check(t, err)
		s.write(filepath.Base(input), s.expand(string(content)))
	}
	return s
}

func (s *shell) stateNamespace() string { return s.name + "-state" }

func (s *shell) expand(text string) string { return strings.ReplaceAll(text, "NAME", s.name) }

func (s *shell) write(file, content string) {
	check(s.t, os.WriteFile(filepath.Join(s.dir, file), []byte(content), 0o600))
}

// execute returns the exit code, which is -1 if ctx has killed the installer.
func (s *shell) execute(ctx context.Context, line string, env ...string) (code int, stdout string) {
	s.t.Helper()
	path, err := installer()
	check(s.t, err)
	var results, progress strings.Builder
	command := exec.CommandContext(ctx, path, strings.Fields(s.expand(line))...)
	command.Dir, command.Env, command.Stdout, command.Stderr = s.dir, append(env, s.env...), &results, &progress
	check(s.t, command.Start())
	_ = command.Wait()
	s.t.Logf("$ installer %s\n%s%.4000s", s.expand(line), &progress, &results)
	return command.ProcessState.ExitCode(), results.String()
}

// run returns stdout, and ends the test unless the installer has the exit code.
func (s *shell) run(want int, line string, env ...string) string {
	s.t.Helper()
	code, stdout := s.execute(s.t.Context(), line, env...)
	if code != want {
		s.t.Fatalf("installer %s: exit code %d, want %d", s.expand(line), code, want)
	}
	return stdout
}
