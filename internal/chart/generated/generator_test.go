package generated

import (
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/staged-installer/installer/internal/object"
)

func TestEveryFunctionThatSprigCallsUnrepeatableIsKnown(t *testing.T) {
	ours, hermetic := newGenerator(time.Now()).begin(), sprig.HermeticTxtFuncMap()
	// Helm takes the first three away, and the others only calculate.
	harmless := []string{"env", "expandenv", "getHostByName", "dateModify", "date_modify"}
	for name := range sprig.TxtFuncMap() {
		if hermetic[name] == nil && ours[name] == nil && !slices.Contains(harmless, name) {
			t.Errorf("%s is not replaced", name)
		}
	}
}

// countRuns resolves a file with a line for each of many users, and then does so again with the record.
func countRuns(t *testing.T, call string, users int) (first, again int) {
	runs := 0
	run := func(functions template.FuncMap, _ bool) (Output, error) {
		runs++
		var text strings.Builder
		source := MarkLoops([]byte(`{{ range until . }}user{{ . }}:{{ ` + call + ` }}` + "\n{{ end }}"))
		err := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Funcs(functions).Parse(string(source))).Execute(&text, users)
		o := &object.Object{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"file": text.String()}}}
		return Output{Files: map[string][]object.Document{"a": {{Object: o}}}, Digest: text.String()}, err
	}
	known := Known{Live: func(string, object.Ref) *object.Object { return nil }, OwnSecrets: func(string) []*object.Object { return nil }}
	result, err := Resolve(run, known)
	if first = runs; err != nil || len(result.Drawn) != users {
		t.Fatalf("%d places for %d users: %v", len(result.Drawn), users, err)
	}
	known.Stored = []object.Chart{{Generated: result.Values, Rendered: result.Digest}}
	if _, err := Resolve(run, known); err != nil {
		t.Fatal(err)
	}
	return first, runs - first
}

func TestRunsDoNotGrowWithTheValues(t *testing.T) {
	// A transformed value takes two more runs each time that the values double.
	for call, most := range map[string]int{"randAlphaNum 20": 0, "randAlphaNum 20 | b64enc": 0, "randAlphaNum 20 | sha256sum": 8} {
		few, _ := countRuns(t, call, 30)
		if many, again := countRuns(t, call, 300); many-few > most || again != 1 {
			t.Errorf("%s: %d runs for 30 values, %d for 300, and %d with their record", call, few, many, again)
		}
	}
}
