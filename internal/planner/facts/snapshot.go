package facts

import (
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Snapshot is what was read from the cluster.
type Snapshot struct {
	Time time.Time
	// Version is "" offline.
	Version string
	// Nodes is nil unless they matter and could be read.
	Nodes []corev1.Node
	APIs  object.APIs
	// Live holds the release's objects that exist, and the few others that the plan looks at.
	Live map[object.Ref]*object.Object
	// Coming holds the Services of dependencies that are taken as installed.
	Coming map[object.Ref]bool
	// Unreadable holds objects whose existence is unknown, with the reason.
	Unreadable map[object.Ref]string
	// Forbidden holds the objects that the user may not read, and Gaps the refusals of other reads.
	// Only a plan that is never run has any.
	Forbidden  map[object.Ref]bool
	Gaps       []string
	Namespaces map[string]labels.Set
	// Webhooks holds every admission webhook in the cluster.
	Webhooks []webhook.Webhook
	// Endpoints has an entry for each Service that was looked at.
	Endpoints   map[object.Ref]health.Endpoints
	Pods        []corev1.Pod
	Autoscalers []*object.Object
	// Budgets has an entry for each namespace with a workload of the release, where they could be read.
	Budgets map[string][]*object.Object
	Answers map[webhook.ID]webhook.Answer
	// Served holds the certificate of each ready pod behind a port that the API server calls.
	Served map[webhook.Address][]webhook.Served
	// Refused holds what real writes have shown to earlier plans of the pass.
	Refused map[object.Ref]*plan.Refusal

	// The rest holds the answers to a planner's Needs.

	Lists map[safety.Lookup]safety.List
	// User is empty if a silent webhook stopped the question.
	User *authenticationv1.UserInfo
	// Probed means that Answers and Served are complete.
	Probed bool
	// Surroundings is nil until they are read.
	Surroundings *Surroundings
	// DryRuns holds how the server takes each update.
	DryRuns map[object.Ref]DryRunResult
	// Validated is nil until all writes have had their dry-run. It is true for each one that the server has answered.
	Validated map[object.Ref]bool
}

// LacksEndpoints reports whether a Service is known to have no ready endpoint.
func (s Snapshot) LacksEndpoints(service object.Ref) bool {
	endpoints, known := s.Endpoints[service]
	return known && endpoints.Ready() == 0
}

// DryRunResult is what dry-runs have shown of a planned write. The server knows its rules better than any list.
type DryRunResult struct {
	// Accepted means that the server takes the write, if need be after Patch.
	Accepted bool
	// Refusal is set if it takes the write in no way.
	Refusal *plan.Refusal
	// Patch is a merge patch after which the write is accepted and takes effect. Cleared names what it removes.
	Patch   map[string]any
	Cleared []string
	// NeedsNew says why only a new object can have the shipped content, or is "".
	NeedsNew string
	// NotApplied lists the fields that do not get the shipped value, although the write is accepted.
	NotApplied []string
}

// RefusalOf returns what a dry-run has shown of a write, or else what the real one has shown to an earlier plan. It may be nil.
func (s Snapshot) RefusalOf(ref object.Ref) *plan.Refusal {
	if result := s.DryRuns[ref]; result.Refusal != nil || result.Patch != nil || result.NeedsNew != "" {
		return result.Refusal
	}
	return s.Refused[ref]
}

// Outage says why a live webhook cannot answer, or returns "".
func (s Snapshot) Outage(hook webhook.Webhook) string {
	service, _ := hook.Service()
	if s.LacksEndpoints(service) {
		return string(webhook.NoEndpoints)
	}
	if answer := s.Answers[hook.ID]; answer.Proof == webhook.Down {
		return string(webhook.FaultOf(answer.Detail))
	}
	return ""
}

// Blocks reports whether a webhook refuses what it guards right now, because it cannot answer.
func (s Snapshot) Blocks(hook webhook.Webhook) bool { return hook.Blocks() && s.Outage(hook) != "" }

// NeedsDeadConversion reports whether reading a live CRD's objects in a version calls a webhook without endpoints.
func (s Snapshot) NeedsDeadConversion(crd *object.Object, version string) bool {
	service, _, converts := webhook.CalledService(crd)
	stored := object.Strings(crd.Object, "status", "storedVersions")
	return converts && s.LacksEndpoints(service) && !slices.Equal(stored, []string{version})
}
