package compat

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestDaemonRidesOutAHalfWrittenFileAndADamagedRecord(t *testing.T) {
	r := withConfigMaps(t, "half-written", "a", "ab", "abc")
	path, err := installer()
	r.Check(err)
	daemon := exec.CommandContext(r.Context(), path, "run", "--name", r.name, "-f", "ab.yaml", "--listen", "127.0.0.1:0")
	config, writes := r.RecordWrites(r.config)
	daemon.Dir, daemon.Env = r.dir, append([]string{r.connect(config)}, r.env...)
	stderr, err := daemon.StderrPipe()
	r.Check(err)
	r.Check(daemon.Start())
	r.Cleanup(func() { _ = daemon.Wait() })
	log := bufio.NewScanner(stderr)
	awaitLog := func(text, never string) {
		for log.Scan() && !strings.Contains(log.Text(), text) {
			if r.Log(log.Text()); strings.Contains(log.Text(), never) {
				t.Fatalf("it logged %q before %q", never, text)
			}
		}
	}
	overwrite := func(from string) {
		content, err := os.ReadFile(filepath.Join(r.dir, from))
		r.Check(err)
		r.write("ab.yaml", string(content))
	}
	awaitLog(`"applied"`, `"ERROR"`)
	overwrite("a.yaml")
	awaitLog("it drops something", `"delete"`)
	overwrite("abc.yaml")
	awaitLog(`"applied"`, `"delete"`)
	r.wantEqual("the ConfigMaps", r.live().ConfigMaps, "cm-a cm-b cm-c")
	deletes := strings.Count(strings.Join(writes(), "\n"), "DELETE /api/v1/namespaces/half-written/")
	r.wantEqual("the deletes", deletes, 0)

	r.spoilRecord(r.name, "record.json")
	awaitLog("state-rebuilt", `"delete"`)
	r.exits(0, "status NAME")
}
