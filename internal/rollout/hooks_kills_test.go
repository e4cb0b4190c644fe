package rollout_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

// endsWith is true after a write whose path ends in the text.
func endsWith(method, text string) func([]string) bool {
	return func(writes []string) bool {
		last := writes[len(writes)-1]
		return strings.HasPrefix(last, method) && strings.HasSuffix(last, text)
	}
}

// killAfterEveryWrite repeats a pass, and kills each run after the first write that the one before has not made.
func (e *env) killAfterEveryWrite(run pass) {
	e.Helper()
	for before, kills := []string(nil), 0; ; kills++ {
		o := e.kill(run, func(writes []string) bool { return !slices.Equal(writes, before[:min(len(writes), len(before))]) })
		if before = o.writes; !o.killed {
			e.Check(o.Err)
			e.Log("killed", kills, "times")
			return
		} else if kills == 100 {
			e.Fatalf("the runs get nowhere; the last has written %q", o.writes)
		}
	}
}

func TestEachHookRunsOnceWhereverTheRunIsKilled(t *testing.T) {
	t.Parallel()
	const phases = "pre-install,post-install,pre-delete,post-delete"
	release := []string{
		settings(1), hook("v1", "ServiceAccount", "runner", phases, succeeded, ""),
		jobAs("runner", "goes", phases, succeeded), job("stays", "post-install,pre-delete", ""),
	}
	t.Run("install", func(t *testing.T) {
		e := beginWithJobs(t)
		e.killAfterEveryWrite(e.applying(release...))
		e.wantStarted("goes", "goes", "stays")
		e.wantLive(release, "settings", "stays")
		e.wantIdle(e.applying(release...))
	})
	t.Run("uninstall", func(t *testing.T) {
		e := beginWithJobs(t)
		e.starts(e.applying(release...), "goes", "goes", "stays")
		e.killAfterEveryWrite(e.uninstalling)
		e.wantStarted("goes", "stays", "goes")
		e.wantLive(release[:3])
		e.wantIdle(e.uninstalling)
	})
}

func TestRunningHookIsAwaitedAfterAKill(t *testing.T) {
	e := beginWithJobs(t)
	request := e.request(append(account("pre-install,post-install", "", "configmaps"), jobAs("runner", "slow", "post-install", succeeded))...)
	mayEnd, letEnd := context.WithCancel(t.Context())
	defer letEnd()
	e.jobs.script("slow", func() bool {
		<-mayEnd.Done()
		return true
	})
	e.kill(applying(request), endsWith("PATCH", "/jobs/slow"))

	o := e.starts(func(ctx context.Context, i *rollout.Installer) *rollout.Result {
		report := i.Report
		i.Report = func(event apply.Event) {
			if report(event); event.Kind == apply.Waiting && event.Stage == plan.PostInstall {
				letEnd()
			}
		}
		return i.Apply(ctx, request)
	}, "slow")
	if slices.ContainsFunc(o.Changes, func(change apply.Change) bool { return change.Stage == plan.PreInstall }) {
		t.Errorf("the account was replaced under the Job: %v", o.Changes)
	}
}
