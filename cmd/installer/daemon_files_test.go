package main_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDaemonRidesOutAHalfWrittenFileAndADamagedRecord(t *testing.T) {
	r := withConfigMaps(t, "half-written", "a", "ab", "abc")
	config, writes := r.RecordWrites(r.Connection)
	daemon := r.Command(r.Context(), "run --name NAME -f ab.yaml --listen 127.0.0.1:0", r.Connect(config))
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
		content, err := os.ReadFile(filepath.Join(r.Dir, from))
		r.Check(err)
		r.Write("ab.yaml", string(content))
	}
	awaitLog(`"applied"`, `"ERROR"`)
	overwrite("a.yaml")
	awaitLog("it drops something", `"delete"`)
	overwrite("abc.yaml")
	awaitLog(`"applied"`, `"delete"`)
	r.WantEqual("the ConfigMaps", r.Shows().ConfigMaps, "cm-a cm-b cm-c")
	deletes := strings.Count(strings.Join(writes(), "\n"), "DELETE /api/v1/namespaces/half-written/")
	r.WantEqual("the deletes", deletes, 0)

	r.spoilRecord(r.ID, "record.json")
	awaitLog("state-rebuilt", `"delete"`)
	r.Exits(0, "status NAME")
}
