package report

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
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

func TestLogHasOneLineForAWaitUnlessItMeetsAFaultOrLasts(t *testing.T) {
	var out strings.Builder
	progress := &Progress{printer: NewPrinter(&out, &object.Redactor{}), logged: map[lineKey]loggedWait{}}
	for second, text := range []string{
		0: "pending", 2: "starting", 3: "pulling", 4: "crashed\x1b", 5: "running", 6: "crashed again", 70: "running", 200: "running",
	} {
		if text != "" {
			progress.Report(apply.Event{Kind: apply.Waiting, Stage: plan.Ready, Subject: "pods", Text: text})
			progress.render(progress.waits[0].since.Add(time.Duration(second) * time.Second))
		}
	}
	want := "ready        waiting  pods (2s): starting\nready        waiting  pods (4s): crashed\\x1b\nready        waiting  pods (1m10s): running\n"
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", out.String(), want)
	}
}

func TestLiveLineFitsTheTerminal(t *testing.T) {
	for line, want := range map[string]string{"abcde": "abcde", "abcdef": "abcd…", "設定a": "設定a", "設定設": "設定…", "a設定設": "a設…"} {
		if got := fit(line, 6); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestLikeWebhooksShareALine(t *testing.T) {
	var out strings.Builder
	var webhooks []webhook.Status
	for _, name := range []string{"a.test", "b.test", "conversion", "conversion"} {
		webhooks = append(webhooks, webhook.Status{Name: name, State: webhook.Armed, Proof: webhook.Proven})
	}
	webhooks = append(webhooks, webhook.Status{Name: "c.test", State: webhook.Armed, Proof: webhook.Down, Detail: "refused"})
	NewPrinter(&out, &object.Redactor{}).printWebhooks(webhooks)
	if want := "  proven  webhooks a.test, b.test, conversion of 2 CRDs\n  down    webhook c.test: refused\n"; out.String() != want {
		t.Errorf("got:\n%swant:\n%s", out.String(), want)
	}
}

func TestDaemonLogsNeitherStepsNorShortWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := NewLog(&out, &object.Redactor{})
		log.Report(apply.Event{Kind: apply.Done, Action: plan.Create, Subject: "Secret/ns/a"})
		log.Report(apply.Event{Kind: apply.Waiting, Subject: "short", Text: "starting"})
		log.Report(apply.Event{Kind: apply.Awaited, Subject: "short"})
		log.Report(apply.Event{Kind: apply.Waiting, Subject: "long", Text: "starting"})
		log.Report(apply.Event{Kind: apply.Waiting, Subject: "long", Text: "crashed"})
		time.Sleep(time.Hour)
		log.Report(apply.Event{Kind: apply.Awaited, Subject: "long"})
		if got := out.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, `"for":"long","reason":"crashed"`) {
			t.Error(got)
		}
	})
}
