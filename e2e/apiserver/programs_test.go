package apiserver

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"
)

func TestProgramDiesWithItsParent(t *testing.T) {
	t.Parallel()
	e, dir := &Env{TB: t}, t.TempDir()
	script, err := writeLauncher(dir, "/bin/sh")
	e.Check(err)
	reader, writer, err := os.Pipe()
	e.Check(err)
	parent := exec.CommandContext(t.Context(), "/bin/sh", "-c", `"$0" -c 'echo up; exec sleep 3600' & wait`, script)
	parent.Stdout = writer
	e.Check(parent.Start())
	e.Check(writer.Close())
	_, err = bufio.NewReader(reader).ReadString('\n')
	e.Check(err)

	e.Check(parent.Process.Kill())
	_ = parent.Wait()
	e.Eventually("the folder is removed", func() bool {
		_, err := os.Stat(dir)
		return os.IsNotExist(err)
	})
	// The pipe ends only when the program, its last writer, has.
	_, err = io.ReadAll(reader)
	e.Check(err)
}
