package plan

import (
	"cmp"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Input is everything that a plan follows from.
type Input struct {
	Release Release
	// Desired is Resolve's result for the release, hooks included.
	Desired  []Desired
	Snapshot Snapshot
	History  History
	Siblings Siblings
	Helm     Helm
	Options  Options
}

// Release is what one installation should consist of. It is stored as a revision.
type Release struct {
	Name string `json:"name"`
	// Namespace is for objects that name none.
	Namespace string `json:"namespace"`
	// ReleaseName is the name that a chart and Helm's record have, or "" for Name.
	ReleaseName string            `json:"releaseName,omitempty"`
	Sources     []string          `json:"sources,omitempty"`
	Documents   []object.Document `json:"documents"`
	Checks      []object.Check    `json:"checks,omitempty"`
	DependsOn   []string          `json:"dependsOn,omitempty"`
	// LeastKubernetes is the oldest cluster version that the release runs on, or "".
	LeastKubernetes string `json:"leastKubernetes,omitempty"`
	// Stepwise has the version of each project that is upgraded one minor version at a time.
	Stepwise map[string]*version.Version `json:"-"`
	// InputDigest identifies the bytes and options that the documents were decoded from, or is "".
	InputDigest string `json:"-"`
	// Chart is nil unless one of the sources is a chart.
	Chart *object.Chart `json:"chart,omitempty"`
	// Secrets are the texts that were encrypted in the manifests.
	Secrets object.Secrets `json:"secrets,omitzero"`
}

// Teach has a redactor learn what is secret in the release by its origin.
func (r Release) Teach(redactor *object.Redactor) {
	if redactor.LearnSecrets(&r.Secrets); r.Chart != nil {
		redactor.LearnSecrets(r.Chart.Secrets)
	}
}

// HelmName returns the name that a chart sees.
func (r Release) HelmName() string { return cmp.Or(r.ReleaseName, r.Name) }

// Strategy is a way to upgrade.
type Strategy string

// The strategies.
const (
	InPlace   Strategy = "in-place"
	Replacing Strategy = "replace"
)

// Options steer one pass.
type Options struct {
	Strategy        Strategy
	StateNamespace  string
	Force           bool
	Adopt           bool
	CreateNamespace bool
	AllowMassPrune  bool
	MigrateStorage  bool
	// Contested are fields that another controller keeps rewriting. Their drift causes no write.
	Contested  map[object.Ref][]string
	SkipChecks []string
	// MaxObjectSize is 0 for etcd's default.
	MaxObjectSize int
	Purge         bool
	// Rollback runs the hooks of a rollback in place of those of an upgrade.
	Rollback bool
}

// Skips reports whether the check with that code is switched off.
func (o Options) Skips(code string) bool { return slices.Contains(o.SkipChecks, code) }

// Snapshot is what was read from the cluster.
type Snapshot struct {
	Time time.Time
	// Version is "" offline.
	Version string
	// Nodes is nil unless they matter and could be read.
	Nodes []corev1.Node
	APIs  APIs
	// Live holds the release's objects that exist, and the few others that the plan looks at.
	Live map[object.Ref]*object.Object
	// Unreadable holds objects whose existence is unknown, with the reason.
	Unreadable map[object.Ref]string
	// Unseen holds the objects that the user may not read, and Gaps the refusals of other reads.
	// Only a plan that is never run has any.
	Unseen     map[object.Ref]bool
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
	Refused map[object.Ref]*Refusal

	// The rest holds the answers to a planner's Needs.

	Lists map[safety.Lookup]safety.List
	// User is empty if a silent webhook stopped the question.
	User *authenticationv1.UserInfo
	// Probed means that Answers and Served are complete.
	Probed  bool
	Replies map[object.Ref]Reply
	// Tried is true for each write whose trial the server has answered.
	Tried map[object.Ref]bool
}

// LacksEndpoints reports whether a Service is known to have no ready endpoint.
func (s Snapshot) LacksEndpoints(service object.Ref) bool {
	endpoints, known := s.Endpoints[service]
	return known && endpoints.Ready() == 0
}

// Entry is one object of a release's inventory.
type Entry struct {
	object.Ref
	// Digest is that of the content last applied.
	Digest string `json:"digest,omitempty"`
	// Pending means that a write was planned and not confirmed, or that a Job has not yet succeeded.
	Pending bool `json:"pending,omitempty"`
	// FromHelm marks an object that only Helm's revision had, and that is yet to be pruned.
	FromHelm bool `json:"fromHelm,omitempty"`
}

// Edit is a ConfigMap or Secret key that someone else set.
type Edit struct {
	Object object.Ref `json:"object"`
	// Field is data or binaryData.
	Field string `json:"field"`
	Key   string `json:"key"`
	Value string `json:"value"`
}

// History is what the records say.
type History struct {
	// SecretsTraced means that the installed revision says which of its fields are secret.
	SecretsTraced bool
	// Charts is what the last revisions keep of a chart.
	Charts    []object.Chart
	Inventory map[object.Ref]Entry
	// Installed is the digest of the last revision that succeeded, or "".
	Installed string
	// InstalledRules is that revision's RulesDigest.
	InstalledRules string
	// Attempted is the digest of the newest revision, whatever its outcome.
	Attempted string
	// Hooks is the last run of hooks, or nil.
	Hooks  *HookRun
	Proofs Proofs
	// Previous holds the installed revision's objects.
	Previous map[object.Ref]*object.Object
	// Guessed means that the user may not read the record, and that GuessHistory has made this.
	Guessed bool
	// Unsettled means that the last pass failed or was killed.
	Unsettled bool
	// Killed means that it never recorded its end.
	Killed bool
	// UninstallBegun means that an uninstall has deleted a part of the release.
	UninstallBegun bool
	// TornDown is the digest of the revision for which a teardown has finished.
	TornDown string
	// Carried holds hand edits that were saved before their objects were deleted.
	Carried []Edit
	// Unchecked lists writes that passed under an exemption, and that no webhook has judged.
	Unchecked []object.Ref
	// Unproven lists webhook configurations whose change has not been seen to work.
	Unproven []object.Ref
	// Leaving are the releases that the same command uninstalls before this one.
	Leaving []string
	// UsedElsewhere names another release that uses an object, or with an empty name a kind.
	UsedElsewhere map[object.Ref]string
}

// IsEmpty reports whether this installer has never applied the release.
func (h History) IsEmpty() bool { return len(h.Inventory) == 0 }

// MissingNamespaces returns the namespaces that objects need, and that neither exist nor are shipped.
func (in Input) MissingNamespaces() []string {
	needed := slices.DeleteFunc(slices.Clone(in.Desired), func(d Desired) bool { return isLaterHook(d.Object) })
	return slices.DeleteFunc(Namespaces(needed), func(name string) bool {
		_, exists := in.Snapshot.Namespaces[name]
		return exists || slices.ContainsFunc(in.Desired, func(d Desired) bool {
			return d.Ref == object.NewRef(object.Namespace, "", name)
		})
	})
}

// autoscalers returns the HPAs that exist after the run, the shipped ones first.
func (in Input) autoscalers() (autoscalers []*object.Object) {
	for _, d := range in.Desired {
		if d.Ref.Is(object.Autoscaler) && !d.Hook {
			autoscalers = append(autoscalers, d.Object)
		}
	}
	for _, live := range in.Snapshot.Autoscalers {
		if _, listed := in.History.Inventory[object.RefOf(live)]; !listed {
			autoscalers = append(autoscalers, live)
		}
	}
	return autoscalers
}
