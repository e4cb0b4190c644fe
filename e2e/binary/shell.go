// Package binary runs the installer as a process against a small release, on the API-server tier.
// The state that released commits have stored holds checksums of the files in input, so only every-key.yaml may change.
package binary

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Program is how the installer is started.
type Program struct {
	Path string
	Env  []string
}

//go:embed all:input
var input embed.FS

// Shell runs the installer in a folder that holds the files of input, with NAME replaced by a release's name.
type Shell struct {
	// ID is that name.
	ID, Dir string
	Program Program

	t *testing.T
}

// NewShell makes the folder.
func NewShell(t *testing.T, program Program, name string) *Shell {
	s := &Shell{ID: name, Dir: t.TempDir(), t: t, Program: program}
	s.Program.Env = slices.Concat(program.Env, []string{"HOME=" + t.TempDir(), "INSTALLER_STATE_NAMESPACE=" + s.StateNamespace()})
	files, err := fs.Sub(input, "input")
	check(t, err)
	check(t, os.CopyFS(s.Dir, files))
	manifests, err := fs.Glob(files, "*.yaml")
	check(t, err)
	for _, manifest := range manifests {
		content, err := fs.ReadFile(files, manifest)
		check(t, err)
		s.Write(manifest, s.Expand(string(content)))
	}
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Command returns the installer with a command line, not yet started.
func (s *Shell) Command(ctx context.Context, line string, env ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.Program.Path, strings.Fields(s.Expand(line))...)
	command.Dir, command.Env = s.Dir, slices.Concat(env, s.Program.Env)
	return command
}

func (s *Shell) StateNamespace() string { return s.ID + "-state" }

func (s *Shell) Expand(text string) string { return strings.ReplaceAll(text, "NAME", s.ID) }

func (s *Shell) Write(file, content string) {
	check(s.t, os.WriteFile(filepath.Join(s.Dir, file), []byte(content), 0o600))
}

// Execute returns the exit code, which is -1 if ctx has killed the installer.
func (s *Shell) Execute(ctx context.Context, line string, env ...string) (code int, stdout string) {
	s.t.Helper()
	var results, progress strings.Builder
	command := s.Command(ctx, line, env...)
	command.Stdout, command.Stderr = &results, &progress
	check(s.t, command.Start())
	_ = command.Wait()
	s.t.Logf("$ installer %s\n%s%.4000s", s.Expand(line), &progress, &results)
	return command.ProcessState.ExitCode(), results.String()
}

// Run returns stdout, and ends the test unless the installer has the exit code.
func (s *Shell) Run(want int, line string, env ...string) string {
	s.t.Helper()
	code, stdout := s.Execute(s.t.Context(), line, env...)
	if code != want {
		s.t.Fatalf("installer %s: exit code %d, want %d", s.Expand(line), code, want)
	}
	return stdout
}
