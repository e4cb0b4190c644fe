package main

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/cluster"
)

var (
	update    = flag.Bool("update", false, "write the golden files")
	durations = regexp.MustCompile(`(\bin |\bafter |\()[\d.]+m?s\b`)
	checksums = regexp.MustCompile(`[0-9a-f]{64}`)
)

func (s *guarded) wantGolden(name, text string) {
	s.Helper()
	text = durations.ReplaceAllString(strings.ReplaceAll(text, s.Name, "NAME"), "${1}TIME")
	text = checksums.ReplaceAllString(text, "SUM")
	path := filepath.Join(s.testdata, name+".txt")
	if *update {
		s.Check(os.WriteFile(path, []byte(text), 0o600))
	}
	if want, _ := os.ReadFile(path); string(want) != text {
		s.Errorf("%s differs; go test -update writes it:\n%s", name, text)
	}
}

// steady takes out of progress what depends on the machine's speed: the order within a stage, and all waits but the last.
func steady(progress, lastWait string) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(progress)), func(line string) bool {
		return strings.Contains(line, " waiting  ") && (lastWait == "" || !strings.Contains(line, lastWait))
	})
	for start := 0; start < len(lines); {
		stage, _, _ := strings.Cut(lines[start], " ")
		end := start + 1
		for end < len(lines) && stage != "" && strings.HasPrefix(lines[end], stage+" ") {
			end++
		}
		slices.Sort(lines[start:end])
		start = end
	}
	return strings.Join(lines, "")
}

func TestTextOfAGoodApply(t *testing.T) {
	s := newGuarded(t)
	stderr, stdout := s.run(0, "apply -f release.yaml --name mine")
	s.wantGolden("apply", steady(stderr, "")+stdout)
}

// tripwire is a stream that acts once a text is written to it.
type tripwire struct {
	strings.Builder
	text string
	act  func()
}

func (w *tripwire) Write(data []byte) (int, error) {
	if strings.Contains(string(data), w.text) {
		w.act()
	}
	return w.Builder.Write(data)
}

func TestTextOfAFailedApply(t *testing.T) {
	s := newGuarded(t)
	s.breakImage()
	ctx, cancel := context.WithCancelCause(t.Context())
	output := &tripwire{text: "waiting  Service/", act: func() { cancel(cluster.ErrTimeout) }}
	if code := newApp(strings.NewReader(""), output, output).execute(ctx, strings.Fields("apply -f release.yaml --name mine")); code != 1 {
		t.Errorf("exit code %d", code)
	}
	s.wantGolden("apply-failed", steady(output.String(), output.text))
}

func TestWhatAnUninstallLeftIsNotAnotherTools(t *testing.T) {
	s := newGuarded(t)
	workstation{t}.write("crd.yaml", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: lefts.texts.test},
  spec: {group: texts.test, scope: Cluster, names: {kind: Left, plural: lefts},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	s.run(0, "apply -f crd.yaml --name mine")
	s.run(0, "uninstall mine")
	s.run(0, "plan -f crd.yaml --name mine", "left in the cluster by release mine")
}
