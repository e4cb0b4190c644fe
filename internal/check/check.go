// Package check finds what would go wrong, before anything is written. It is pure.
package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// Severity says what a finding means for a run. An error stops it.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Code names a kind of finding. docs/troubleshooting.md describes each.
type Code string

// The codes.
const (
	AdoptionChangesSettings Code = "adoption-changes-settings"
	APINotServed            Code = "api-not-served"
	ClusterTooOld           Code = "cluster-too-old"
	CRDScopeChanged         Code = "crd-scope-changed"
	GateLeft                Code = "gate-left"
	InvalidObject           Code = "invalid-object"
	KindNotServedYet        Code = "kind-not-served-yet"
	ManagedByDaemon         Code = "managed-by-daemon"
	NamespaceMissing        Code = "namespace-missing"
	NothingToRepair         Code = "nothing-to-repair"
	OldWebhookDenies        Code = "old-webhook-denies"
	OwnedElsewhere          Code = "owned-elsewhere"
	StillManaged            Code = "still-managed"
	StoredVersionDropped    Code = "stored-version-dropped"
	Suspended               Code = "suspended"
	Terminating             Code = "terminating"
	UnsafePrune             Code = "unsafe-prune"
	WebhookCycle            Code = "webhook-cycle"
	WebhookUnreachable      Code = "webhook-unreachable"
)

// Finding is one problem and its cure.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Object   string   `json:"object"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
}

// Findings are the results of checks.
type Findings []Finding

// Has reports whether a finding has the severity.
func (f Findings) Has(severity Severity) bool {
	return slices.ContainsFunc(f, func(finding Finding) bool { return finding.Severity == severity })
}

// Sort puts errors first, and keeps the order within a severity.
func (f Findings) Sort() {
	rank := func(finding Finding) int { return slices.Index([]Severity{Error, Warning, Note}, finding.Severity) }
	slices.SortStableFunc(f, func(a, b Finding) int { return cmp.Compare(rank(a), rank(b)) })
}

// Plan runs every check that a pass needs.
func Plan(p *plan.Plan) Findings {
	var findings Findings
	for _, check := range []func(*plan.Plan) Findings{
		clusterVersion, stages, kinds, namespaces, terminating, repairable, crds,
		owners, adoption, stillManaged, prune, cycles, gates, foreignWebhooks,
	} {
		findings = append(findings, check(p)...)
	}
	findings.Sort()
	return findings
}

// kubectlName returns kubectl's arguments for an object.
func kubectlName(ref object.Ref) string {
	kind := ref.GroupKind().String()
	if ref.Namespace == "" {
		return fmt.Sprintf("%s %s", kind, shellWord(ref.Name))
	}
	return fmt.Sprintf("-n %s %s %s", shellWord(ref.Namespace), kind, shellWord(ref.Name))
}

var plainWord = regexp.MustCompile(`^[\w./:@=+-]+$`)

// shellWord quotes text for a command that people will paste.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
