package planner_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
)

var update = flag.Bool("update", false, "write the golden files")

// wantGolden compares a whole plan with testdata/NAME.txt.
func wantGolden(t *testing.T, name string, p *plan.Plan) {
	t.Helper()
	path, got := filepath.Join("testdata", name+".txt"), describe(p)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if difference := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); difference != "" {
		t.Errorf("if this is meant, run go test ./internal/planner -update (%v):\n%s", err, difference)
	}
}

func encoded(t *testing.T, p *plan.Plan) string {
	t.Helper()
	text, err := json.Marshal(p)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func decoded(t *testing.T, p *plan.Plan) (back *plan.Plan) {
	t.Helper()
	if err := json.Unmarshal([]byte(encoded(t, p)), &back); err != nil {
		t.Fatal(err)
	}
	return back
}

func wantRoundTrip(t *testing.T, p *plan.Plan) {
	t.Helper()
	// JSON cannot tell an empty map or list from none.
	if difference := cmp.Diff(p, decoded(t, p), cmpopts.EquateEmpty()); difference != "" {
		t.Fatalf("the plan has changed on its way through JSON:\n%s", difference)
	}
}

// describe prints a step as "lane.wave action object: reason [details]". A quiet one starts with a dot.
func describe(p *plan.Plan) string {
	var text strings.Builder
	fmt.Fprintf(&text, "manager %s, stores: %t, grace: %s\n", p.Manager, p.Stores, p.Grace)
	for _, server := range p.Servers {
		fmt.Fprintf(&text, "server %s: %v, retired: %v, changing: %t\n", server.Service, server.Workloads, server.Retired, server.Changing)
	}
	if p.Record != nil {
		describeRecord(&text, p.Record)
	}
	for _, stage := range p.Stages {
		fmt.Fprintf(&text, "\n%s%s\n", stage.Name, flags(map[string]bool{"may exempt": stage.MayExempt, "keeps going": stage.KeepsGoing}))
		for _, step := range stage.Steps {
			mark := map[bool]string{true: ".", false: " "}[step.Quiet]
			fmt.Fprintf(&text, "%s %d.%d %s\n", mark, step.Lane, step.Wave, describeStep(step))
		}
	}
	var conditions []plan.Condition
	for _, contingency := range p.Contingencies {
		if !slices.Contains(conditions, contingency.When) {
			conditions = append(conditions, contingency.When)
			fmt.Fprintf(&text, "\nif %s\n", contingency.When)
			for _, step := range p.When(contingency.When) {
				step.Reason = ""
				fmt.Fprintf(&text, "  %s\n", describeStep(step))
			}
		}
	}
	return text.String()
}

func describeRecord(text *strings.Builder, rec *plan.Record) {
	pending := slices.DeleteFunc(slices.Clone(rec.Inventory), func(entry record.Entry) bool { return !entry.Pending })
	fmt.Fprintf(text, "record: %d pending, %d shared, forget %v, carry %v%s\n",
		len(pending), len(rec.Inventory)-len(pending), rec.Forget, rec.Carried, flags(map[string]bool{
			"revision": rec.Revision != nil, "uninstalls": rec.Uninstalls, "temporary": rec.Temporary,
			"tears down": rec.Revision != nil && rec.Revision.TornDown == record.TearingDown,
		}))
}

func describeStep(step plan.Step) string {
	words := []string{string(step.Action)}
	if step.Object != (object.Ref{}) {
		words = append(words, step.Object.String())
	}
	if step.Reason != "" {
		words[len(words)-1] += ": " + step.Reason
	}
	details := map[string]bool{
		"forgets": step.Forgets, "also pending": step.AlsoPending, shorten(string(step.Patch)): true,
		string(step.Milestone): true, string(step.On): true,
	}
	if write := step.Write; write != nil {
		details["first "+string(write.Before)] = write.Before != nil
		details["takes over"], details["tries update"] = write.TakesOver, write.TriesUpdate
		details[fmt.Sprint("carries ", write.Edits)] = len(write.Edits) > 0
		details[fmt.Sprint("data ", object.Map(write.Object.Object, "data"))] = step.Object.Is(object.ConfigMap)
	}
	if deletion := step.Deletion; deletion != nil {
		details["orphans"] = deletion.Propagation == "Orphan"
	}
	if gate := step.Gate; gate != nil {
		details["webhook "+gate.Webhook.Name] = gate.Webhook.Name != step.Object.Name && gate.Webhook.Name != ""
		details["deletes too"], details["pods too"] = gate.Exemption.Deletes, len(gate.Exemption.Passes) > 0
	}
	if wait := step.Wait; wait != nil {
		details[string(wait.Until)], details["at most "+wait.AtMost.String()] = true, wait.AtMost > 0
		details["stays up"], details["first status"] = wait.StaysUp, wait.FirstStatus
	}
	if trial := step.DryRun; trial != nil {
		details["as new"], details["blocked"] = trial.AsNew, trial.Blocked
	}
	if undo := step.Undo; undo != nil {
		details["as it is"], details["as last accepted"], details["stays"] = undo.Live != nil, undo.Accepted != nil, undo.Stays
	}
	return strings.Join(words, " ") + flags(details)
}

var encodedText = regexp.MustCompile(`:"[A-Za-z0-9+/=]{16,}"`)

// shorten leaves out certificates and their digests, which differ in each test run.
func shorten(patch string) string { return encodedText.ReplaceAllString(patch, `:"…"`) }

func flags(all map[string]bool) string {
	var set []string
	for name, isSet := range all {
		if isSet && name != "" {
			set = append(set, name)
		}
	}
	if slices.Sort(set); len(set) == 0 {
		return ""
	}
	return " [" + strings.Join(set, "; ") + "]"
}
