package check

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Outage is one server that does not answer, with all that follows from that.
type Outage struct {
	// Service is the webhook's configuration, if that calls a URL.
	Service object.Ref
	Cause
	// Answers is true for a server that is only degraded.
	Answers bool
	// Advice is the command that is most likely to end the outage.
	Advice string
	// Callers are its admission webhooks, and the CRDs and APIServices, which have no name.
	Callers []webhook.ID
	// Blocks names the requests that fail, and Unchecked those that pass unseen.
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
}

func silentCallers(a *plan.Analysis) (callers []silentCaller) {
	for _, hook := range a.Snapshot.Webhooks {
		if service, _ := hook.Service(); hook.InService() && a.Uses(hook) {
			callers = append(callers, silentCaller{
				ID: hook.ID, Address: webhook.Address{Service: service, Port: hook.Port()}, what: "webhook " + hook.Name,
				outage:   cmp.Or(a.Outage(hook), caFault(hook.Spec.ClientConfig.CABundle, a.Snapshot.Time)),
				requests: requestsOf(hook), failsOpen: !hook.FailsClosed(),
			})
		}
	}
	for _, t := range a.Targets {
		if t.Live == nil {
			continue
		}
		service, port, calls := webhook.CalledService(t.Live)
		caller := silentCaller{ID: webhook.ID{Configuration: t.Ref}, Address: webhook.Address{Service: service, Port: port}}
		if calls && t.Ref.Is(object.CRD) {
			caller.what, caller.outage = "its conversion webhook", conversionOutage(a, t.Live, service)
			caller.requests = []string{"reading " + t.Ref.Name + " in another version"}
			callers = append(callers, caller)
		} else if calls && object.Condition(t.Live, "Available") == nil {
			caller.what, caller.outage, caller.requests = "it", "not Available", []string{"the API " + t.Ref.Name}
			callers = append(callers, caller)
		}
	}
	return slices.DeleteFunc(callers, func(c silentCaller) bool { return c.outage == "" && !isGone(a, c.Service) })
}

func isGone(a *plan.Analysis, service object.Ref) bool {
	_, known := a.Snapshot.Endpoints[service]
	return known && a.Snapshot.Live[service] == nil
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

// Outages finds the release's live webhooks, conversion webhooks and APIServices that cannot answer, by server.
func Outages(a *plan.Analysis) (outages []Outage) {
	callers := silentCallers(a)
	for _, caller := range callers {
		service := cmp.Or(caller.Service, caller.Configuration)
		at := slices.IndexFunc(outages, isOf(service))
		if at < 0 {
			at, outages = len(outages), append(outages, Outage{Service: service, Cause: causeOf(a, caller, callers)})
			outages[at].Advice = adviceFor(a, outages[at].Cause)
		}
		outage := &outages[at]
		finding := Finding{WebhookUnreachable, Warning, caller.Configuration.String(),
			fmt.Sprintf("%s cannot answer (%s): %s", caller.what, caller.outage, outage.Text), outage.Advice}
		if isGone(a, caller.Service) {
			finding.Code, finding.Message = WebhookOrphaned, fmt.Sprintf("%s calls %s, which is gone", caller.what, service)
		}
		outage.Callers, outage.Findings = append(outage.Callers, caller.ID), append(outage.Findings, finding)
		if caller.failsOpen {
			outage.Unchecked = appendNew(outage.Unchecked, caller.requests...)
		} else {
			outage.Blocks = appendNew(outage.Blocks, caller.requests...)
		}
	}
	return outages
}

func outages(a *plan.Analysis) (findings Findings) {
	for _, outage := range Outages(a) {
		findings = append(findings, outage.Findings...)
	}
	return findings
}

// adviceFor never tells a repair to run itself.
func adviceFor(a *plan.Analysis, cause Cause) string {
	if !cause.Repairable || a.Repairs {
		return cause.Fix
	}
	return repairCommand(a) + "\nor by hand: " + cause.Fix
}

func causeOf(a *plan.Analysis, caller silentCaller, all []silentCaller) Cause {
	if caller.Service == (object.Ref{}) {
		return Cause{Text: "the API server cannot use the webhook's URL (" + caller.outage + ")",
			Fix: "bring back what answers there, or run kubectl edit " + kubectlName(caller.Configuration)}
	}
	if isGone(a, caller.Service) {
		return Cause{"the Service is gone", "if its release was removed on purpose, run " + removalCommands(a, caller.Service, all), true}
	}
	server := Server{Address: caller.Address, Live: a.Snapshot.Live[caller.Service], Endpoints: a.Snapshot.Endpoints[caller.Service]}
	if known := plan.FindServer(a.Servers, caller.Service); known != nil {
		server.Pods = object.PodsOf(a.Snapshot.Pods, known.Workloads...)
		for _, workload := range known.Workloads {
			if live := a.Snapshot.Live[workload]; live != nil {
				server.Workloads = append(server.Workloads, live)
			}
		}
	}
	fault, _, _ := strings.Cut(caller.outage, ":")
	if a.Snapshot.LacksEndpoints(caller.Service) {
		fault = string(webhook.NoEndpoints)
	} else if caller.Configuration.Is(object.APIService) {
		conditions := fmt.Sprint(object.Maps(a.Snapshot.Live[caller.Configuration].Object, "status", "conditions"))
		if cause := server.CauseOfFault(webhook.FaultOf(conditions)); !cause.Repairable {
			return cause
		}
		return Cause{"its pods are Ready, and its APIService is not Available", "kubectl describe " + kubectlName(caller.Configuration), true}
	}
	if caller.outage == string(webhook.Certificate) {
		return cmp.Or(staleCause(a, caller.Service), server.Cause(webhook.Certificate))
	}
	return server.Cause(webhook.Fault(fault))
}

// removalCommands returns the commands after which nothing calls a Service. A CRD, or a configuration with other webhooks, stays.
func removalCommands(a *plan.Analysis, service object.Ref, callers []silentCaller) string {
	var commands []string
	for _, caller := range callers {
		ref := caller.Configuration
		shared := slices.ContainsFunc(a.Snapshot.Webhooks, func(hook webhook.Webhook) bool { return hook.Configuration == ref && !hook.Calls(service) })
		switch {
		case caller.Service != service:
		case ref.Is(object.CRD):
			commands = appendNew(commands, "kubectl edit "+kubectlName(ref))
		case shared:
			patch := fmt.Sprintf(`{"webhooks":[{"name":%q,"$patch":"delete"}]}`, caller.Name)
			commands = appendNew(commands, "kubectl patch "+kubectlName(ref)+" -p "+shellWord(patch))
		default:
			commands = appendNew(commands, "kubectl delete "+kubectlName(ref))
		}
	}
	return strings.Join(commands, "; ")
}

func conversionOutage(a *plan.Analysis, crd *object.Object, service object.Ref) string {
	if a.Snapshot.LacksEndpoints(service) {
		return string(webhook.NoEndpoints)
	}
	if answer := a.Snapshot.Answers[webhook.ID{Configuration: object.RefOf(crd)}]; answer.Proof == webhook.Down {
		return string(webhook.FaultOf(answer.Detail))
	}
	bundle, _ := base64.StdEncoding.DecodeString(object.String(crd.Object, "spec", "conversion", "webhook",
		"clientConfig", "caBundle"))
	if len(bundle) == 0 {
		return "certificate: it has no CA"
	}
	return caFault(bundle, a.Snapshot.Time)
}

// caFault finds an expired CA, which an open connection hides from a probe.
func caFault(bundle []byte, now time.Time) string {
	fault := ""
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		authority, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			continue
		}
		if authority.NotAfter.After(now) {
			return ""
		}
		fault = cmp.Or(fault, "certificate: its CA expired on "+authority.NotAfter.Format(time.DateOnly))
	}
	return fault
}

// BeyondRepair is the error of a repair that has nothing to bring back, and whose servers are all down for causes outside its reach.
func BeyondRepair(a *plan.Analysis) error {
	if !a.Repairs || a.History.Killed || slices.ContainsFunc(a.Targets, func(t *plan.Target) bool { return t.Action != "" }) {
		return nil
	}
	var errs []error
	for _, outage := range Outages(a) {
		if outage.Repairable {
			return nil
		}
		errs = append(errs, fmt.Errorf("nothing is missing, and a repair cannot cure %s: %s\n  %s", outage.Service, outage.Text, outage.Fix))
	}
	return errors.Join(errs...)
}
