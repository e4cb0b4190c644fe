package check

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// Outage is one server that does not answer, with all that follows from that.
type Outage struct {
	// Service is the webhook's configuration, if that calls a URL.
	Service object.Ref
	Cause
	// Answers is true for a server that is only degraded.
	Answers bool
	// WaitsFor is the Service behind the dead webhook that refuses its next request, if there is one.
	WaitsFor object.Ref
	// MayLackConfig means that its pods crash, while its own webhook would refuse a ConfigMap that they lack.
	MayLackConfig bool
	// Advice is the command that is most likely to end the outage.
	Advice string
	// Callers are its admission webhooks, and the CRDs and APIServices, which have no name.
	Callers []webhook.ID
	// Blocks names the requests that fail, and Unchecked those that pass unchecked.
	Blocks, Unchecked []string
	Findings          Findings
}

// Names returns the names of the callers.
func (o Outage) Names() (names []string) {
	for _, id := range o.Callers {
		names = appendNew(names, nameOf(id))
	}
	return names
}

// silentCaller is a webhook or an APIService that gets no answer.
type silentCaller struct {
	webhook.ID
	webhook.Address
	what, outage string
	requests     []string
	failsOpen    bool
	caBundle     []byte
}

func silentCallers(f *facts.Facts) (callers []silentCaller) {
	for _, hook := range f.Snapshot.Webhooks {
		if service, _ := hook.Service(); hook.InService() && f.Webhooks.Uses(hook) && !f.Webhooks.LacksServer(hook) {
			callers = append(callers, silentCaller{
				ID: hook.ID, Address: webhook.Address{Service: service, Port: hook.Port()}, what: "webhook " + hook.Name,
				outage:   cmp.Or(f.Snapshot.Outage(hook), caFault(hook.Spec.ClientConfig.CABundle, f.Snapshot.Time)),
				requests: requestsOf(hook), failsOpen: !hook.FailsClosed(), caBundle: hook.Spec.ClientConfig.CABundle,
			})
		}
	}
	for _, t := range f.Targets {
		if t.Live == nil {
			continue
		}
		service, port, calls := webhook.CalledService(t.Live)
		caller := silentCaller{ID: webhook.ID{Configuration: t.Ref}, Address: webhook.Address{Service: service, Port: port}, caBundle: webhook.CallerIn(t.Live).CABundle}
		if calls && t.Ref.Is(object.CRD) {
			caller.what, caller.outage = "its conversion webhook", conversionOutage(f, t.Live, service)
			caller.requests = []string{"reading " + t.Ref.Name + " in another version"}
			callers = append(callers, caller)
		} else if calls && object.Condition(t.Live, "Available") == nil {
			caller.what, caller.outage, caller.requests = "it", "not Available", []string{"the API " + t.Ref.Name}
			callers = append(callers, caller)
		}
	}
	return slices.DeleteFunc(callers, func(c silentCaller) bool { return c.outage == "" && !isGone(f, c.Service) })
}

func isGone(f *facts.Facts, service object.Ref) bool {
	_, known := f.Snapshot.Endpoints[service]
	return known && f.Snapshot.Live[service] == nil
}

// requestsOf describes what a webhook's rules cover, with one text for each resource.
func requestsOf(hook webhook.Webhook) (requests []string) {
	for _, rule := range hook.Spec.Rules {
		for _, resource := range rule.Resources {
			resource, _, _ = strings.Cut(resource, "/")
			if resource == "*" {
				resource = "all resources"
			}
			// A rule with several groups does not say which resource is in which.
			if group := strings.Join(rule.APIGroups, ", "); group != "" && group != "*" && (len(rule.APIGroups) == 1 || resource == "all resources") {
				resource += " (" + group + ")"
			}
			requests = appendNew(requests, "writes to "+resource)
		}
	}
	return requests
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// outages finds the release's live webhooks, conversion webhooks and APIServices that cannot answer, by server.
func outages(f *facts.Facts, cures advice) (all []Outage) {
	callers, graph := silentCallers(f), sync.OnceValue(f.GraphNow)
	for _, caller := range callers {
		service := cmp.Or(caller.Service, caller.Configuration)
		at := slices.IndexFunc(all, isOf(service))
		if at < 0 {
			at, all = len(all), append(all, Outage{Service: service, Cause: causeOf(f, graph(), caller, callers)})
			all[at].Advice, all[at].MayLackConfig = cures.about(all[at].Cause), graph().MayLackConfig(service)
			if link, refused := graph().Refused(service, f.Snapshot.Blocks); refused {
				all[at].WaitsFor, _ = link.Webhook.Service()
			}
		}
		outage := &all[at]
		finding := Finding{WebhookUnreachable, Warning, caller.Configuration.String(),
			fmt.Sprintf("%s cannot answer (%s): %s", caller.what, caller.outage, outage.Text), outage.Advice}
		if isGone(f, caller.Service) {
			finding.Code, finding.Message = WebhookOrphaned, fmt.Sprintf("%s calls %s, which is gone", caller.what, service)
		}
		outage.Callers, outage.Findings = append(outage.Callers, caller.ID), append(outage.Findings, finding)
		if caller.failsOpen {
			outage.Unchecked = appendNew(outage.Unchecked, caller.requests...)
		} else {
			outage.Blocks = appendNew(outage.Blocks, caller.requests...)
		}
	}
	return all
}

func unreachable(f *facts.Facts, cures advice) (findings Findings) {
	for _, outage := range outages(f, cures) {
		findings = append(findings, outage.Findings...)
	}
	return findings
}

func conversionOutage(f *facts.Facts, crd *object.Object, service object.Ref) string {
	if f.Snapshot.LacksEndpoints(service) {
		return string(webhook.NoEndpoints)
	}
	if answer := f.Snapshot.Answers[webhook.ID{Configuration: object.RefOf(crd)}]; answer.Proof == webhook.Down {
		return string(webhook.FaultOf(answer.Detail))
	}
	bundle, _ := base64.StdEncoding.DecodeString(object.String(crd.Object, "spec", "conversion", "webhook",
		"clientConfig", "caBundle"))
	if len(bundle) == 0 {
		return "certificate: it has no CA"
	}
	return caFault(bundle, f.Snapshot.Time)
}

// caFault finds an expired CA, which an open connection hides from a probe.
func caFault(bundle []byte, now time.Time) string {
	if last := webhook.LastToExpire(bundle); last != nil && !last.NotAfter.After(now) {
		return "certificate: its CA expired on " + last.NotAfter.Format(time.DateOnly)
	}
	return ""
}
