package watchdog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// result is how the try to repair a server has ended. It is "" if the server was well by then.
type result string

const (
	repaired  result = "repaired"
	failed    result = "failed"
	incurable result = "incurable"
	leftAlone result = "left alone"
	// wouldRepair is what a dry-run comes to.
	wouldRepair result = "would repair"
)

func (r result) reason() string {
	return map[result]string{repaired: "Repaired", failed: "RepairFailed", incurable: "CannotRepair", leftAlone: "LeftAlone", wouldRepair: "WouldRepair"}[r]
}

func (r result) eventType() string {
	if r == repaired || r == leftAlone {
		return corev1.EventTypeNormal
	}
	return corev1.EventTypeWarning
}

type outcome struct {
	service object.Ref
	result  result
	message string
	// until is when the reason to leave it alone ends, if that is known.
	until time.Time
}

// cure passes on an outcome for each of the servers, as soon as that is known. It runs beside the loop.
func (w *Watchdog) cure(ctx context.Context, round doctor.Round, due []doctor.ProbedServer, ended func(outcome)) {
	var callers []webhook.ID
	open := map[object.Ref]bool{}
	for _, server := range due {
		if server.LeftAlone != "" {
			ended(outcome{service: server.Service, result: leftAlone, message: server.LeftAlone})
			continue
		}
		open[server.Service] = true
		for _, caller := range server.Callers {
			callers = append(callers, caller.ID)
		}
	}
	if len(open) == 0 {
		return
	}
	repairs, err := w.search.RepairsOf(ctx, callers)
	var running sync.WaitGroup
	for _, repair := range repairs {
		// A server that it only waits for may not be due itself.
		servers := slices.DeleteFunc(slices.Clone(repair.Servers), func(server doctor.DeadServer) bool { return !open[server.Service] })
		for _, server := range servers {
			delete(open, server.Service)
		}
		running.Go(func() {
			shared := w.repair(ctx, round, repair)
			for _, server := range servers {
				shared.service = server.Service
				ended(shared)
			}
		})
	}
	for service := range open {
		if err != nil {
			ended(outcome{service: service, result: incurable, message: err.Error()})
		} else {
			ended(outcome{service: service})
		}
	}
	running.Wait()
}

func (w *Watchdog) repair(ctx context.Context, round doctor.Round, repair doctor.Repair) outcome {
	if held := w.whyNotNow(ctx, round, repair); held.message != "" {
		held.result = leftAlone
		return held
	}
	cause := repair.Servers[0].Text
	switch {
	case repair.Err != nil:
		return outcome{result: incurable, message: withFindings(repair.Err, repair.Findings())}
	case !repair.Preview.Plan.Stores:
		return outcome{result: incurable, message: cause + "; " + repair.Servers[0].Fix}
	case w.DryRun:
		return outcome{result: wouldRepair, message: cause + "; the repair would " + describe(plannedChanges(repair.Preview.Plan))}
	}
	w.log.Info("repairing", "server", repair.Servers[0].Service.String(), "cause", cause, "source", repair.Source)
	ran := w.search.Repair(ctx, repair.Request)
	if ran.Err != nil {
		return outcome{result: failed, message: withFindings(ran.Err, ran.Findings)}
	}
	for _, finding := range ran.Findings {
		if finding.Code == check.InvalidObject || finding.Code == check.NotChecked {
			w.log.Warn(finding.Message, "object", finding.Object)
		}
	}
	if len(ran.Changes) == 0 {
		return outcome{} // Another watchdog had the lock first, or the server has come back by itself.
	}
	return outcome{result: repaired, message: cause + "; the repair did " + describe(ran.Changes)}
}

// whyNotNow keeps the watchdog from fighting a person, a rollout or another run. Its message is "" if nothing speaks against the repair.
func (w *Watchdog) whyNotNow(ctx context.Context, round doctor.Round, repair doctor.Repair) outcome {
	records, err := w.store.Records(ctx)
	if err != nil {
		return outcome{message: err.Error()}
	}
	for _, server := range repair.Servers {
		at := slices.IndexFunc(round.Servers, func(probed doctor.ProbedServer) bool { return probed.Service == server.Service })
		if at >= 0 && round.Servers[at].LeftAlone != "" {
			return outcome{message: round.Servers[at].LeftAlone}
		}
		if rec := records[server.Release]; rec != nil && (rec.Suspended() || rec.UninstallBegun || rec.Outcome.Status == record.Uninstalling) {
			return outcome{message: "release " + server.Release + " is suspended, or is being uninstalled"}
		}
		for _, name := range slices.DeleteFunc([]string{server.Release, server.Unfinished, repair.Request.Release.Name}, func(name string) bool { return name == "" }) {
			if holder, err := w.store.Holder(ctx, name); err != nil {
				return outcome{message: err.Error()}
			} else if holder != "" {
				return outcome{message: "another run is at work on it: " + holder}
			}
		}
		if settled := server.LastChange.Add(w.After); time.Now().Before(settled) && server.Unfinished == "" {
			return outcome{message: "the pods of " + server.Service.String() + " are being rolled out", until: settled}
		}
	}
	return outcome{}
}

func withFindings(err error, findings check.Findings) string {
	text := err.Error()
	for _, finding := range findings {
		if finding.Severity == check.Error {
			text += fmt.Sprintf("; %s %s: %s", finding.Code, finding.Object, finding.Message)
		}
	}
	return text
}

func plannedChanges(p *plan.Plan) (changes []apply.Change) {
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			if !step.Quiet && step.Action != plan.Wait {
				changes = append(changes, apply.ChangeOf(stage.Name, step))
			}
		}
	}
	return changes
}

func describe(changes []apply.Change) string {
	var parts []string
	for _, change := range changes {
		parts = append(parts, fmt.Sprintf("%s %s", change.Action, change.Object))
	}
	return cmp.Or(strings.Join(object.Unique(parts), ", "), "nothing but prove the webhooks")
}
