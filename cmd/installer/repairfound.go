package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
)

// repairSearch finds the sources of dead servers.
type repairSearch struct {
	*rollout.Installer
	loader *load.Loader
	// settings is a request without a release.
	settings rollout.RepairRequest
}

// repairFound repairs each server that it finds a source for, and says of the others what a person can do.
func (a *app) repairFound(ctx context.Context, options repairOptions, loader *load.Loader) error {
	if err := a.typed.refuse("without a source", append([]string{"namespace"}, contentFlags...)...); err != nil {
		return err
	}
	loader.Namespace = "" // A variable may have set it.
	installer, named, err := a.installed(ctx, loader)
	if err != nil {
		return err
	}
	search := repairSearch{Installer: installer, loader: loader, settings: repairOf(named[0])}
	servers, err := doctor.FindDeadServers(ctx, installer, search.settings.Request, options.webhook)
	if err != nil {
		return err
	}
	if len(servers) == 0 {
		a.answer(func() { a.out.ResultsJSON(nil) }, func() {
			a.out.Line("Nothing to repair: %s.", map[bool]string{true: "no webhook is down", false: "that webhook is not down"}[options.webhook == ""])
		})
		return nil
	}
	requests, uncured := a.planRepairs(ctx, search, servers)
	if options.dryRun {
		return cmp.Or(a.showRepairs(ctx, options, installer, requests), resultsError(uncured))
	}
	if len(requests) > 0 && !options.yes {
		if err := a.confirm(ctx, "Repair?", "repair"); err != nil {
			return errors.Join(err, resultsError(uncured))
		}
	}
	results := append(a.runRepairs(ctx, installer, requests), uncured...)
	if !a.wantsJSON() {
		for _, result := range results {
			result.Findings = withoutShown(result.Findings, servers)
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

// lockName matches the name that is made up for the repair of another tool's release.
var lockName = regexp.MustCompile(`^repair-[0-9a-f]{10}$`)

// titleOf calls a release by its source, if its name would mean nothing to the reader.
func titleOf(release record.Release) string {
	if lockName.MatchString(release.Name) {
		return strings.Join(release.Sources, ", ")
	}
	return release.Name
}

// runRepairs shows each release by its title. JSON keeps the name.
func (a *app) runRepairs(ctx context.Context, installer *rollout.Installer, requests []rollout.RepairRequest) []*rollout.Result {
	a.progress.NameReleases(len(requests) > 1)
	var releases []record.Release
	for _, request := range requests {
		releases = append(releases, request.Release)
	}
	return rollout.InOrder(releases, func(n int) *rollout.Result {
		titled, title := *installer, a.redactor.Redact(titleOf(releases[n]))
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

// planRepairs shows each server, and the source and the plan of its release.
func (a *app) planRepairs(
	ctx context.Context, search repairSearch, servers []doctor.DeadServer,
) (requests []rollout.RepairRequest, uncured []*rollout.Result) {
	var seen []string
	for _, server := range servers {
		request, err := search.sourceOf(ctx, server)
		// A firewall looks like pods that hang, so its cure must not wait for the timeout. An error has the cure itself.
		if server.Advice = ""; err == nil {
			server.Advice = "if this repair does not help: " + server.Fix
		}
		a.flushProgress()
		a.err.Outage(server.Outage)
		if err == nil && slices.Contains(seen, titleOf(request.Release)) {
			continue
		}
		var preview *rollout.Preview
		if err == nil {
			seen = append(seen, titleOf(request.Release))
			preview, err = search.PreviewRepair(ctx, request)
		}
		if err != nil {
			uncured = append(uncured, &rollout.Result{Release: cmp.Or(server.Release, server.Service.String()), Err: err})
			continue
		}
		if err := preview.Obstacle(); err != nil {
			errs := slices.DeleteFunc(preview.Findings, func(finding check.Finding) bool { return finding.Severity != check.Error })
			uncured = append(uncured, &rollout.Result{Release: titleOf(request.Release), Findings: errs, Err: err})
			continue
		}
		a.flushProgress()
		from := strings.Join(request.Release.Sources, ", ")
		if server.Release != "" {
			from = "the stored revision of release " + server.Release + ", from " + from
		}
		if request.Partial {
			a.err.Line("\nSource: %s\n", a.redactor.Redact(from))
		} else {
			a.err.RepairPlan(from, preview)
		}
		requests = append(requests, request)
	}
	return requests, uncured
}

func (s repairSearch) sourceOf(ctx context.Context, server doctor.DeadServer) (request rollout.RepairRequest, err error) {
	request = s.settings
	switch {
	case !server.Repairable:
		return request, fmt.Errorf("a repair cannot cure %s: %s\n  %s", server.Service, server.Text, server.Fix)
	case server.Release != "":
		request.Request, err = storedRequest(ctx, s.Reader(), request.Request, server.Release)
		return request, err
	case server.Helm != nil:
		request.Release = *server.Helm
	case server.Catalogue != "":
		if request, err = s.catalogueRequest(ctx, server); err != nil {
			return request, err
		}
	default:
		return request, noSource(server)
	}
	if request.Release.Name = server.Unfinished; server.Unfinished == "" {
		request.Release.Name, err = doctor.NameForRepair(ctx, s.Installer, request.Request)
	}
	return request, err
}

func (s repairSearch) catalogueRequest(ctx context.Context, server doctor.DeadServer) (rollout.RepairRequest, error) {
	loaded, err := s.loader.Catalogue(ctx, server.Catalogue)
	request := repairOf(loaded)
	if err != nil {
		return request, fmt.Errorf("%w\n  its labels point to %s; give a copy of that release's manifest with -f", err, server.Catalogue)
	}
	preview, err := s.PreviewRepair(ctx, request)
	if err != nil {
		return request, err
	}
	// Unlike a record, a label does not say that the release should still be there.
	if server.WasRemoved(preview) {
		return request, badInput("the workloads of %s are gone, and so is %s\n  %s\n  if not, bring it back with -f %[1]s",
			server.Catalogue, server.Service, server.Fix)
	}
	request.Request = doctor.WithoutAbsentFiles(request.Request, preview)
	return request, nil
}

func noSource(server doctor.DeadServer) error {
	lines := []string{fmt.Sprintf("neither the installer's records, nor Helm's, nor the catalogue have the release of %s", server.Service)}
	for _, ref := range server.Missing {
		lines = append(lines, ref.String()+" is missing")
	}
	what := cmp.Or(server.Software, "the version that runs")
	lines = append(lines, fmt.Sprintf("give the manifest or chart of %s with -f FILE, to bring back what is missing", what))
	if server.Fix != "" {
		lines = append(lines, "or by hand: "+server.Fix)
	}
	return exitError{exitBadInput, errors.New(strings.Join(lines, "\n  "))}
}
