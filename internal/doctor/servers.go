package doctor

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
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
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
	Helm *record.Release
	// Catalogue is the entry and the version that its labels point to, or "".
	Catalogue string
	// Software is what its labels call it, with the version, or "".
	Software string
	// Missing is what its pods refer to, and that does not exist.
	Missing []object.Ref
}

// FindDeadServers looks through a whole cluster. A name, which may be a whole error text, narrows that to one webhook.
func FindDeadServers(ctx context.Context, i *rollout.Installer, request gather.Request, name string) (servers []DeadServer, err error) {
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	x, err := examine(ctx, i, request)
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
		return nil, check.Refuse("the cluster has no webhooks; check --context")
	case !slices.Contains(known, name):
		return nil, check.Refuse("the cluster has no webhook %q; the nearest name is %q", name, config.Nearest(name, known))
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
