package doctor

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// dottedName finds the names of webhooks and hosts in a text, whatever a shell or a log has done to its quotes.
var dottedName = regexp.MustCompile(`[\w-]+(\.[\w-]+)+`)

// selectCallers takes the name of a webhook, of its configuration, of an APIService or of a CRD that has a conversion webhook, or an error text.
func (x *examination) selectCallers(text string) (func(webhook.ID) bool, error) {
	if text == "" {
		return func(webhook.ID) bool { return true }, nil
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
	for _, api := range object.OfKind(x.callers, object.APIService) {
		if _, _, calls := webhook.CalledService(api); calls {
			known = append(known, api.GetName())
		}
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
