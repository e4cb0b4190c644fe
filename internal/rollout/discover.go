package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// DeadServer is a server of webhooks that has work for a repair, and where its release can be found.
type DeadServer struct {
	check.Outage
	// Release is the name of this installer's release that has it, or "".
	Release string
	// Unfinished is the name under which a repair of it has begun and not ended, or "".
	Unfinished string
	// Helm is the content of Helm's record of it, or nil.
	Helm *plan.Release
	// Catalogue is the entry and the version that its labels point to, or "".
	Catalogue string
	// Software is what its labels call it, with the version, or "".
	Software string
	// Missing is what its pods refer to, and that does not exist.
	Missing []object.Ref
}

// FindDeadServers looks through a whole cluster. A name, which may be a whole error text, narrows that to one webhook.
func (i *Installer) FindDeadServers(ctx context.Context, request Request, name string) (servers []DeadServer, err error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	x, err := i.examine(ctx, request.Options)
	if err != nil {
		return nil, err
	}
	if x.unread[object.ValidatingWebhooks] || x.unread[object.MutatingWebhooks] {
		return nil, fmt.Errorf("the cluster's webhooks were %s", x.findings[0].Message)
	}
	asked, err := x.selectCallers(name)
	if err != nil {
		return nil, err
	}
	unfinished := map[object.Ref]string{}
	for _, name := range slices.Sorted(maps.Keys(x.records)) {
		for _, service := range x.records[name].Repairing() {
			unfinished[service] = name
		}
	}
	for _, outage := range check.NeedRepair(x.webhooks, object.SortedRefs(unfinished), asked) {
		server, err := x.trace(ctx, outage)
		if err != nil {
			return nil, err
		}
		server.Unfinished = unfinished[outage.Service]
		servers = append(servers, server)
	}
	return servers, nil
}

// dottedName finds the names of webhooks and hosts in a text, whatever a shell or a log has done to its quotes.
var dottedName = regexp.MustCompile(`[\w-]+(\.[\w-]+)+`)

// selectCallers takes the name of a webhook, of its configuration, or of a CRD that has a conversion webhook, or an error text.
func (x *examination) selectCallers(text string) (func(webhook.ID) bool, error) {
	if text == "" {
		return func(id webhook.ID) bool { return !id.Configuration.Is(object.APIService) }, nil
	}
	words := dottedName.FindAllString(text, -1)
	name := cmp.Or(webhook.Unanswered(errors.New(text)), x.webhookAmong(words), strings.Trim(text, `"\: `))
	var known []string
	for _, hook := range x.snapshot.Webhooks {
		known = append(known, hook.Name, hook.Configuration.Name)
	}
	for _, crd := range object.OfKind(x.callers, object.CRD) {
		service, _, converts := webhook.CalledService(crd)
		if !converts {
			continue
		}
		// The error of a conversion names only the host.
		if strings.Contains(name, "conversion webhook") && slices.Contains(words, webhook.Address{Service: service}.Host()) {
			name = crd.GetName()
		}
		known = append(known, crd.GetName())
	}
	switch {
	case len(known) == 0:
		return nil, refuse("the cluster has no webhooks; check --context")
	case !slices.Contains(known, name):
		return nil, refuse("the cluster has no webhook %q; the nearest name is %q", name, config.Nearest(name, known))
	}
	return func(id webhook.ID) bool { return id.Name == name || id.Configuration.Name == name }, nil
}

func (x *examination) webhookAmong(words []string) string {
	for _, word := range words {
		if slices.ContainsFunc(x.snapshot.Webhooks, func(hook webhook.Webhook) bool { return hook.Name == word }) {
			return word
		}
	}
	return ""
}

// trace looks for a server's release: among this installer's, then in Helm's records, then in the catalogue.
func (x *examination) trace(ctx context.Context, outage check.Outage) (server DeadServer, err error) {
	server = DeadServer{Outage: outage}
	workloads, parts := x.partsOf(outage)
	if server.Release = x.releaseWith(outage); server.Release != "" {
		return server, nil
	}
	if server.Helm, err = x.helmRelease(ctx, parts); server.Helm != nil || err != nil {
		return server, err
	}
	name, version := "", ""
	for _, part := range parts {
		labels := part.GetLabels()
		name = cmp.Or(name, labels["app.kubernetes.io/part-of"], labels["app.kubernetes.io/name"])
		version = cmp.Or(version, object.VersionOf(part))
	}
	server.Software = strings.TrimSpace(name + " " + version)
	server.Catalogue = source.CatalogueEntryWith(outage.Names(), parts)
	server.Missing = x.missingFor(ctx, workloads)
	return server, nil
}

// partsOf returns the live workloads of a server, and those together with its Service and its callers.
func (x *examination) partsOf(outage check.Outage) (workloads, parts []*object.Object) {
	if server := plan.FindServer(x.webhooks.Servers, outage.Service); server != nil {
		for _, ref := range server.Workloads {
			workloads = append(workloads, x.snapshot.Live[ref])
		}
	}
	parts = append(slices.Clone(workloads), x.snapshot.Live[outage.Service])
	for _, caller := range outage.Callers {
		parts = append(parts, x.snapshot.Live[caller.Configuration])
	}
	return workloads, slices.DeleteFunc(parts, func(o *object.Object) bool { return o == nil })
}

func (x *examination) releaseWith(outage check.Outage) string {
	for _, name := range slices.Sorted(maps.Keys(x.records)) {
		record := x.records[name]
		if _, listed := record.Inventory[outage.Service]; listed && record.Effective() != nil {
			return name
		}
	}
	return ""
}

func (x *examination) helmRelease(ctx context.Context, parts []*object.Object) (*plan.Release, error) {
	at := slices.IndexFunc(parts, func(o *object.Object) bool { return o.GetAnnotations()[render.HelmName] != "" })
	if at < 0 {
		return nil, nil
	}
	var request Request
	request.Release.Name, request.Release.Namespace = parts[at].GetAnnotations()[render.HelmName], parts[at].GetAnnotations()[render.HelmNamespace]
	_, helm, err := x.findHelm(ctx, request, state.NewRecord(request.Release.Name), nil)
	if helm == nil || err != nil {
		return nil, err
	}
	release := &request.Release
	release.Sources = []string{fmt.Sprintf("Helm's record of %s/%s (%s %s)", release.Namespace, release.Name, helm.ChartName, helm.ChartVersion)}
	if release.Documents, err = render.AsHelmInstalled(release.Name, helm); err != nil {
		return nil, refuse("%v", err)
	}
	return release, nil
}

// missingFor leaves out what it may not read.
func (x *examination) missingFor(ctx context.Context, workloads []*object.Object) (missing []object.Ref) {
	for _, workload := range workloads {
		account := object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
		for _, ref := range append(object.Requirements(workload), account) {
			resource, _ := x.snapshot.APIs.Preferred(ref.GroupKind())
			if live, err := x.Client.Get(ctx, resource, ref); live == nil && err == nil && !slices.Contains(missing, ref) {
				missing = append(missing, ref)
			}
		}
	}
	return missing
}

// WasRemoved reports whether a server's Service is gone, and so are all workloads of the previewed release.
func (s DeadServer) WasRemoved(preview *Preview) bool {
	return !slices.ContainsFunc(preview.Analysis.Targets, func(t *plan.Target) bool {
		return t.Live != nil && (t.Ref == s.Service || t.Ref.KeepsPodsRunning())
	})
}

// Obstacle returns the error with which a pass would stop before its first write, or nil.
func (p *Preview) Obstacle() error {
	switch {
	case p.Findings.Has(check.Error) && p.Findings.OnlyLackRights():
		return ErrLacksRights
	case p.Findings.Has(check.Error):
		return refuse("preflight found errors")
	}
	return check.BeyondRepair(p.Analysis)
}

// WithoutAbsentFiles leaves out each file of a catalogue entry of which the cluster has nothing, since that was never installed.
func WithoutAbsentFiles(request Request, preview *Preview) Request {
	fileOf := func(origin string) string { return origin[:max(strings.LastIndex(origin, ":"), 0)] }
	installed := map[string]bool{}
	for _, t := range preview.Analysis.Targets {
		installed[fileOf(t.Origin)] = installed[fileOf(t.Origin)] || t.Live != nil
	}
	request.Release.Documents = slices.DeleteFunc(slices.Clone(request.Release.Documents), func(document object.Document) bool {
		return !installed[fileOf(document.Origin)]
	})
	return request
}
