package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Input is everything that a plan follows from.
type Input struct {
	Release Release
	// Desired is Resolve's result for the release.
	Desired  []Desired
	Snapshot Snapshot
	History  History
	Options  Options
}

// Release is what one installation should consist of. It is stored as a revision.
type Release struct {
	Name string `json:"name"`
	// Namespace is for objects that name none.
	Namespace string            `json:"namespace"`
	Sources   []string          `json:"sources,omitempty"`
	Documents []object.Document `json:"documents"`
	Checks    []object.Check    `json:"checks,omitempty"`
	DependsOn []string          `json:"dependsOn,omitempty"`
	// LeastKubernetes is the oldest cluster version that the release runs on, or "".
	LeastKubernetes string `json:"leastKubernetes,omitempty"`
}

// Strategy is a way to upgrade.
type Strategy string

// The strategies.
const (
	InPlace   Strategy = "in-place"
	Replacing Strategy = "replace"
)

// Mode says what a plan is for.
type Mode int

// The modes.
const (
	Install Mode = iota // make the cluster match the release
	Repair              // only cure a deadlock
	Uninstall
	Examine // only look: the release is whatever is live
)

// Options steer one pass.
type Options struct {
	Mode            Mode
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
}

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
	Namespaces map[string]labels.Set
	// Webhooks holds every admission webhook in the cluster.
	Webhooks []webhook.Webhook
	// Endpoints has an entry for each Service that was looked at.
	Endpoints   map[object.Ref]Endpoints
	Pods        []corev1.Pod
	Autoscalers []*object.Object
	// Budgets has an entry for each namespace with a workload of the release, where they could be read.
	Budgets map[string][]*object.Object
	Answers map[webhook.ID]webhook.Answer

	// The rest is read only for a pass that may delete.

	// User is also empty if a silent webhook stopped the question.
	User authenticationv1.UserInfo
	// Dependents are the claims and other user data that name an owner.
	Dependents []*object.Object
}

// Endpoints are the slices of one Service.
type Endpoints []discoveryv1.EndpointSlice

// Ready counts the endpoints that take traffic.
func (e Endpoints) Ready() int {
	ready := 0
	for _, slice := range e {
		for _, endpoint := range slice.Endpoints {
			if len(slice.Ports) > 0 && (endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready) {
				ready++
			}
		}
	}
	return ready
}

// Entry is one object of a release's inventory.
type Entry struct {
	object.Ref
	// Digest is that of the content last applied.
	Digest string `json:"digest,omitempty"`
	// Pending means that a write was planned and not confirmed, or that a Job has not yet succeeded.
	Pending bool `json:"pending,omitempty"`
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
	Inventory map[object.Ref]Entry
	// Installed is the digest of the last revision that succeeded, or "".
	Installed string
	// InstalledRules is that revision's RulesDigest.
	InstalledRules string
	// Previous holds that revision's objects.
	Previous map[object.Ref]*object.Object
	// Unsettled means that the last pass failed or was killed.
	Unsettled bool
	// Killed means that it never recorded its end.
	Killed bool
	// TornDown is the digest of the revision for which a teardown has finished.
	TornDown string
	// Carried holds hand edits that were saved before their objects were deleted.
	Carried []Edit
	// Owed lists writes that passed under an exemption, and that no webhook has judged.
	Owed []object.Ref
	// UsedElsewhere names another release that uses an object, or with an empty name a kind.
	UsedElsewhere map[object.Ref]string
}

// Digest identifies a release's content, whatever the order and the files of its objects.
func Digest(desired []Desired) string {
	var parts []string
	for _, d := range desired {
		if !d.Implied {
			parts = append(parts, d.shippedDigest)
		}
	}
	return digestOf(parts)
}

func digestOf(parts []string) string {
	slices.Sort(parts)
	hash := sha256.New()
	for _, part := range parts {
		hash.Write([]byte(part + "\n"))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// RulesDigest identifies what a release says beyond its objects, or is "" if that is nothing.
// A change makes a new revision, but is no reason to replace anything.
func RulesDigest(release Release) string {
	var parts []string
	for _, document := range release.Documents {
		if rules, _ := json.Marshal(document.Rules); string(rules) != "{}" {
			parts = append(parts, object.RefOf(document.Object).String()+string(rules))
		}
	}
	for _, check := range release.Checks {
		parts = append(parts, object.Digest(check.Object)+strconv.FormatBool(check.Denied))
	}
	if parts = append(parts, release.DependsOn...); len(parts) == 0 {
		return ""
	}
	return digestOf(parts)
}
