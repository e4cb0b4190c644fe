package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

func TestPrintable(t *testing.T) {
	if got, want := Printable("a\x1b[2J\r\x07\u009b\u202e\té\n"), `a\x1b[2J\r\a\u009b\u202e  é`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFoldNeverHidesWhatIsDeleted(t *testing.T) {
	var changes []apply.Change
	for i := range 4 {
		changes = append(changes, apply.Change{Action: plan.Create, Object: fmt.Sprint("NetworkPolicy/ns/", i)},
			apply.Change{Action: plan.Delete, Object: fmt.Sprint("Secret/ns/", i)})
	}
	var got []string
	for _, change := range fold(changes) {
		got = append(got, change.Object)
	}
	if want := "[4 NetworkPolicies Secret/ns/0 Secret/ns/1 Secret/ns/2 Secret/ns/3]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestLogShowsAWaitOnceItIsLongAndWhenItChanges(t *testing.T) {
	var out strings.Builder
	progress := &Progress{printer: NewPrinter(&out, &object.Redactor{})}
	wait := func(text string) {
		progress.Report(apply.Event{Kind: apply.Waiting, Stage: plan.Ready, Subject: "pods", Text: text})
	}
	wait("starting")
	start := progress.waits[0].since
	for _, seconds := range []time.Duration{0, 2, 3} {
		progress.render(start.Add(seconds * time.Second))
	}
	wait("crashed\x1b")
	progress.render(start.Add(4 * time.Second))
	want := "ready        waiting  pods (2s): starting\nready        waiting  pods (4s): crashed\\x1b\n"
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", out.String(), want)
	}
}
