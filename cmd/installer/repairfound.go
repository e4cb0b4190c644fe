package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
)

// repairFound repairs each server that it can, and says of the others what a person can do.
func (a *app) repairFound(ctx context.Context, options repairOptions, loader *load.Loader) error {
	if err := a.typed.refuse("without a source", append([]string{"namespace"}, contentFlags...)...); err != nil {
		return err
	}
	loader.Namespace = "" // A variable may have set it.
	installer, named, err := a.installed(ctx, loader)
	if err != nil {
		return err
	}
	search := doctor.Search{Installer: installer, Settings: repairOf(named[0]), Downloads: loader.Downloads()}
	repairs, err := search.Repairs(ctx, options.webhook)
	if err != nil {
		return err
	}
	if len(repairs) == 0 {
		a.answer(func() { a.out.ResultsJSON(nil) }, func() {
			a.out.Line("Nothing to repair: %s.", map[bool]string{true: "no webhook is down", false: "that webhook is not down"}[options.webhook == ""])
		})
		return nil
	}
	requests, uncured := a.showFound(repairs)
	if options.dryRun {
		return cmp.Or(a.showRepairs(ctx, options, installer, requests), resultsError(uncured))
	}
	if len(requests) > 0 && !options.yes {
		if err := a.confirm(ctx, "Repair?", "repair"); err != nil {
			return errors.Join(err, resultsError(uncured))
		}
	}
	results := append(a.runRepairs(ctx, installer, requests), uncured...)
	for _, result := range results {
		for _, repair := range repairs {
			if !a.wantsJSON() {
				result.Findings = withoutShown(result.Findings, repair.Servers)
			}
		}
	}
	return a.conclude("repaired", results...)
}

// withoutShown leaves out the findings that only repeat what was said of the servers.
func withoutShown(findings check.Findings, servers []doctor.DeadServer) check.Findings {
	return slices.DeleteFunc(findings, func(finding check.Finding) bool {
		repeats := func(shown check.Finding) bool {
			return shown.Object == finding.Object && (shown.Code == finding.Code || finding.Code == check.WebhookCycle)
		}
		return finding.Severity != check.Error &&
			slices.ContainsFunc(servers, func(server doctor.DeadServer) bool { return slices.ContainsFunc(server.Findings, repeats) })
	})
}

// runRepairs shows each release by its title. JSON keeps the name.
func (a *app) runRepairs(ctx context.Context, installer *rollout.Installer, requests []rollout.RepairRequest) []*rollout.Result {
	a.progress.NameReleases(len(requests) > 1)
	var releases []record.Release
	for _, request := range requests {
		releases = append(releases, request.Release)
	}
	return rollout.InOrder(releases, func(n int) *rollout.Result {
		titled, title := *installer, a.redactor.Redact(doctor.TitleOf(releases[n]))
		titled.Report = func(event apply.Event) {
			event.Release = title
			installer.Report(event)
		}
		result := titled.Repair(ctx, requests[n])
		if !a.wantsJSON() {
			result.Release = title
		}
		return result
	})
}

// showFound shows each server, and the source and the plan of its repair.
func (a *app) showFound(repairs []doctor.Repair) (requests []rollout.RepairRequest, uncured []*rollout.Result) {
	a.flushProgress()
	for _, repair := range repairs {
		for _, server := range repair.Servers {
			// A firewall looks like pods that hang, so its cure must not wait for the timeout. An error has the cure itself.
			if server.Advice = ""; repair.Err == nil {
				server.Advice = "if this repair does not help: " + server.Fix
			}
			a.err.Outage(server.Outage)
			if server.Manager != nil && repair.Err == nil {
				a.err.Line("\nIt stays with %s.", a.redactor.Redact(server.Manager.String()))
			}
		}
		switch {
		case repair.Err != nil:
			uncured = append(uncured, resultOfUncured(repair))
			continue
		case repair.Request.Partial:
			a.err.Line("\nSource: %s\n", a.redactor.Redact(repair.Source))
		default:
			a.err.RepairPlan(repair.Source, repair.Preview)
		}
		requests = append(requests, repair.Request)
	}
	return requests, uncured
}

func resultOfUncured(repair doctor.Repair) *rollout.Result {
	first := repair.Servers[0]
	result := &rollout.Result{Release: cmp.Or(first.Release, first.Service.String()), Findings: repair.Findings(), Err: repair.Err}
	if len(result.Findings) > 0 {
		result.Release = doctor.TitleOf(repair.Request.Release)
	}
	return result
}
