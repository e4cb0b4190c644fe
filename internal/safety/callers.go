package safety

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// call is a way in which the API server calls a Service once the run has written what it ships.
type call struct {
	caller  *object.Object
	service object.Ref
}

// callsOf takes the live and the shipped form of an object, of which one may be nil.
func (f Facts) callsOf(live, shipped *object.Object) (calls []call) {
	caller := cmp.Or(shipped, live)
	ref := object.RefOf(caller)
	if !ref.IsWebhookConfiguration() {
		service, _, found := webhook.CalledService(caller)
		// A conversion that a controller has added outlasts a write.
		if !found && live != nil && ref.Is(object.CRD) && slices.ContainsFunc(object.Owners(live, conversionStrategy), object.IsController) {
			service, _, found = webhook.CalledService(live)
		}
		if found {
			calls = []call{{caller, service}}
		}
		return calls
	}
	hooks := webhook.Webhooks(caller)
	if live != nil && shipped != nil {
		hooks = append(hooks, slices.DeleteFunc(webhook.Webhooks(live), func(hook webhook.Webhook) bool {
			name := object.FieldPath{}.Field("webhooks").Item(hook.Name).Field("name")
			return webhook.Has(shipped, hook.Name) || slices.ContainsFunc(object.Holders(live, name), object.IsInstallTool)
		})...)
	}
	for _, hook := range hooks {
		if service, found := hook.Service(); found && !hook.Disabled() {
			calls = append(calls, call{caller, service})
		}
	}
	return calls
}

var conversionStrategy = object.FieldPath{}.Field("spec", "conversion", "strategy")

// called is for a Service that a remaining webhook, conversion or APIService of any owner calls, and for its last workload.
func called(q *evaluation, d Deletion) Answer {
	ref := d.ref()
	if ref.Is(object.Namespace) {
		return holdsCalled(q, d)
	} else if !ref.Is(object.Service, object.Pod) && !ref.KeepsPodsRunning() {
		return Answer{}
	}
	q.rely(Lookup{Kind: object.APIService}, Lookup{Kind: object.CRD})
	for _, c := range q.index().calls {
		if c.service.Namespace != ref.Namespace || (ref.Is(object.Service) && c.service != ref) || q.ends(d, c) {
			continue
		}
		if c.service == ref || q.isLastBehind(d, c.service) {
			answer := no(Called, "%s stays, and calls %s", object.RefOf(c.caller), c.service)
			answer.Caller = c.caller
			return answer
		}
	}
	return Answer{}
}

// holdsCalled is for a Namespace with a Service that is called. The rest of the release can go without it.
func holdsCalled(q *evaluation, d Deletion) Answer {
	q.rely(Lookup{Kind: object.APIService}, Lookup{Kind: object.CRD})
	for _, c := range q.index().calls {
		if c.service.Namespace != d.ref().Name || q.ends(d, c) {
			continue
		}
		if q.rely(Lookup{object.Service, c.service.Namespace}); q.index().known[c.service] != nil {
			return no(Claimed, "%s stays, and calls %s", object.RefOf(c.caller), c.service)
		}
	}
	return Answer{}
}

// ends reports whether a call is no obstacle. An uninstall removes the release's own, and only warns of its conversions.
func (q *evaluation) ends(d Deletion, c call) bool {
	ref := object.RefOf(c.caller)
	_, listed := q.Inventory[c.service]
	isOwn := listed && (q.Inventory[ref].Held || !IsOthers(c.caller, q.Release)) && shared(q, Deletion{Live: c.caller}).Yes()
	if q.Uninstalls && isOwn && (ref.Is(object.CRD) || (!IsPinned(c.caller) && !q.Inventory[ref].Held)) {
		return true
	}
	return q.goes(d, c.caller)
}

func (q *evaluation) isLastBehind(d Deletion, ref object.Ref) bool {
	service := cmp.Or(q.Shipped[ref], q.index().known[ref])
	if _, listed := q.Inventory[ref]; service == nil && !listed {
		q.rely(Lookup{object.Service, ref.Namespace})
	}
	if service == nil || (!object.Selects(service, d.Live) && !object.Selects(q.Live[ref], d.Live)) {
		return false
	}
	serves := func(workload *object.Object) bool {
		return object.Selects(service, workload) && !object.RefOf(workload).Is(object.Job, object.CronJob) && q.remains(d, workload)
	}
	if slices.ContainsFunc(q.index().workloads[ref.Namespace], serves) {
		return false
	}
	// Someone else's workload may serve it too.
	q.lookForWorkloads(ref.Namespace)
	return true
}

// IsOthers reports whether another release or a tool that manages releases has installed a live object, or someone has marked it.
// Anything else that kubectl or a program has made belongs to the release whose Service it calls.
func IsOthers(live *object.Object, release string) bool {
	if owner := object.ReleaseOf(live); owner != "" {
		return owner != release
	}
	return object.HelmReleaseOf(live) != "" || MarkOf(live) != "" || slices.ContainsFunc(object.Owners(live, nil), func(manager string) bool {
		tool := object.ToolOf(manager)
		return provisioners.MatchString(manager) || (tool != "" && tool != object.Kubectl && manager != object.RepairManager)
	})
}

// provisioners matches the field managers of Terraform and Pulumi, which keep their own record of what they have made.
var provisioners = regexp.MustCompile(`(?i)^(terraform|hashicorp|pulumi)`)

// isMadeByPods reports whether a webhook configuration or an APIService outside the release calls only its Services.
func (q *evaluation) isMadeByPods(live *object.Object) bool {
	services := webhook.CalledServices(live)
	return object.RefOf(live).IsCaller() && !IsOthers(live, q.Release) && len(services) > 0 &&
		!slices.ContainsFunc(services, func(service object.Ref) bool {
			_, listed := q.Inventory[service]
			return !listed
		})
}
