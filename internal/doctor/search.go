package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// Search finds the servers that are down, and plans their repair.
type Search struct {
	*rollout.Installer
	// Settings is a request without a release.
	Settings  rollout.RepairRequest
	Downloads Downloads
	// Unattended brings back nothing but ConfigMaps, changes no value, and leaves a server at zero.
	Unattended bool
}

// Repair is one plan, for one server or for several. With Err it must not run.
type Repair struct {
	Servers []DeadServer
	Request rollout.RepairRequest
	// Source says where its objects come from.
	Source string
	// Preview is nil if it came to no plan.
	Preview *rollout.Preview
	Err     error
}

// searching is a search in a cluster that has been examined.
type searching struct {
	Search
	snapshot facts.Snapshot
	records  map[string]*state.Record
}

// Repairs looks through a whole cluster. A name, which may be a whole error text, narrows that to one webhook and what it waits for.
func (s Search) Repairs(ctx context.Context, name string) ([]Repair, error) {
	return s.repairs(ctx, func(x *examination) (func(webhook.ID) bool, error) { return x.selectCallers(name) })
}

// RepairsOf is Repairs for some callers.
func (s Search) RepairsOf(ctx context.Context, callers []webhook.ID) ([]Repair, error) {
	return s.repairs(ctx, func(*examination) (func(webhook.ID) bool, error) {
		return func(id webhook.ID) bool { return slices.Contains(callers, id) }, nil
	})
}

func (s Search) repairs(ctx context.Context, choose func(*examination) (func(webhook.ID) bool, error)) ([]Repair, error) {
	ctx, limit := cluster.LimitTime(ctx, s.Settings.Timeout)
	defer limit.Stop()
	x, err := examine(ctx, s.Installer, s.Settings.Request)
	if err != nil {
		return nil, err
	}
	if x.unread[object.ValidatingWebhooks] || x.unread[object.MutatingWebhooks] {
		return nil, fmt.Errorf("the cluster's webhooks were %s", x.findings[0].Message)
	}
	asked, err := choose(x)
	if err != nil {
		return nil, err
	}
	return s.plan(ctx, x, asked)
}

func (s Search) plan(ctx context.Context, x *examination, asked func(webhook.ID) bool) (repairs []Repair, err error) {
	servers, err := x.deadServers(ctx, asked)
	if err != nil {
		return nil, err
	}
	search := searching{s, x.snapshot, x.records}
	for _, server := range servers {
		repairs = append(repairs, search.alone(ctx, server))
	}
	awaited := map[object.Ref][]object.Ref{}
	for _, server := range servers {
		awaited[server.Service] = x.awaitedBy(server.Service)
	}
	return search.joined(ctx, withoutThoseThatWait(repairs), awaited), nil
}

// alone plans the repair of one server. Its release comes first, since that may miss what no pod names.
func (s searching) alone(ctx context.Context, server DeadServer) Repair {
	repair := Repair{Servers: []DeadServer{server}}
	if server.Cure == check.None || (s.Unattended && !slices.ContainsFunc(server.workloads, wantsPods)) {
		repair.Err = check.Incurable{Service: server.Service, Cause: server.Cause}
		return repair
	}
	found, err := s.sourceOf(ctx, server)
	if found != nil && err == nil && s.Unattended {
		found = new(s.requestFor(s.withConfigMapsOf(server, s.liveRelease(ctx, server), found.Release)))
	}
	switch {
	case err != nil:
		repair.Err = err
	case found == nil:
		repair.Err = noSource{server}
	default:
		found.Release = withCallersOf(server, found.Release)
		repair = s.previewed(ctx, *found, server)
	}
	hasNoPlan := repair.Preview == nil || len(repair.Findings()) > 0
	if hasNoPlan && !server.needsSource() && !errors.Is(err, errNotDownloaded) {
		return s.previewed(ctx, s.requestFor(s.liveRelease(ctx, server)), server)
	}
	if !hasNoPlan && len(server.Missing) > 0 && !repair.restores() && server.Unfinished == "" {
		repair.Err = noSource{server}
	}
	return repair
}

func (s searching) previewed(ctx context.Context, request gather.Request, servers ...DeadServer) Repair {
	repair := Repair{Servers: servers, Request: s.Settings, Source: strings.Join(request.Release.Sources, ", ")}
	repair.Request.Request, repair.Request.Options.KeepsValues = request, s.Unattended
	if request.Revision != 0 {
		repair.Source = "the stored revision of release " + request.Release.Name + ", from " + repair.Source
	} else {
		repair.Request.Partners = s.partnersOf(request.Release, servers)
	}
	if repair.Preview, repair.Err = s.PreviewRepair(ctx, repair.Request); repair.Err != nil {
		repair.Preview = nil
	} else {
		repair.Err = repair.Preview.Obstacle()
	}
	return repair
}

// partnersOf finds the objects that are in the inventory of a server's own release, and those whose label has outlived its record.
func (s searching) partnersOf(release record.Release, servers []DeadServer) map[object.Ref]string {
	partners := map[object.Ref]string{}
	for _, server := range servers {
		for _, live := range server.parts {
			if name := object.ReleaseOf(live); name != "" && name != release.Name && s.records[name] == nil {
				partners[object.RefOf(live)] = name
			}
		}
	}
	for _, document := range release.Documents {
		ref := object.RefOf(document.Object)
		for _, server := range servers {
			if server.Release != "" && server.Release != release.Name && s.records[server.Release].Inventory[ref].Ref == ref {
				partners[ref] = server.Release
			}
		}
	}
	return partners
}

// Findings returns the errors of its preflight.
func (r Repair) Findings() check.Findings {
	if r.Preview == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Preview.Findings), func(finding check.Finding) bool { return finding.Severity != check.Error })
}

// restores reports whether the plan brings an object back.
func (r Repair) restores() bool {
	return r.Preview != nil && len(r.Preview.Plan.Steps(plan.Create, plan.Recreate, plan.Run, plan.Postpone)) > 0
}

// adviceFor returns what doctor should advise in place of a repair, or "".
func (r Repair) adviceFor(server DeadServer) string {
	lacking, lacksSource := errors.AsType[noSource](r.Err)
	incurable, isIncurable := errors.AsType[check.Incurable](r.Err)
	_, isRefused := errors.AsType[check.Refusal](r.Err)
	switch {
	case lacksSource:
		return strings.Join(lacking.advice(), "\n")
	case isIncurable && incurable.Service == server.Service:
		return incurable.Fix
	case isIncurable:
		return "first cure " + incurable.Service.String() + ", whose webhook is in its way"
	case isRefused:
		return server.Fix
	}
	return ""
}

// noSource is the error for a server that lacks an object which no source has.
type noSource struct{ DeadServer }

func (n noSource) Error() string {
	first := fmt.Sprintf("neither the installer's records, nor Helm's, nor the catalogue have what %s lacks", n.Service)
	return strings.Join(append([]string{first}, n.advice()...), "\n  ")
}

// Unwrap makes it bad input, since no retry will find a source.
func (n noSource) Unwrap() error { return check.Refusal{} }

func (n noSource) advice() (lines []string) {
	for _, ref := range n.Missing {
		lines = append(lines, ref.String()+" is missing")
	}
	if n.Manager != nil {
		lines = append(lines, "it is managed by "+n.Manager.String())
	}
	what := cmp.Or(n.software(), "the version that runs")
	lines = append(lines, fmt.Sprintf("give repair the manifest or chart of %s with -f FILE, to bring back what is missing", what))
	if n.Fix != "" {
		lines = append(lines, strings.Split("or by hand: "+n.Fix, "\n")...)
	}
	return lines
}
