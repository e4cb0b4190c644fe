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

// Finished returns the findings sorted, and without the skipped codes.
func (f Findings) Finished(skipped []string) Findings {
	f = slices.DeleteFunc(f, func(finding Finding) bool { return slices.Contains(skipped, string(finding.Code)) })
	f.Sort()
	return f
}

// OnlyLackRights reports whether every error is one that a grant would cure, so that a retry may help.
func (f Findings) OnlyLackRights() bool {
	return !slices.ContainsFunc(f, func(finding Finding) bool { return finding.Severity == Error && finding.Code != PermissionDenied })
}

// Checker looks at what a planner has worked out.
type Checker func(*plan.Analysis) Findings

// Apply runs the checks of an install, an upgrade or a rollback.
func Apply(a *plan.Analysis) Findings {
	return run(a, webhooks, stages, kinds, sizes, namespaces, terminating, crds, skippedVersions,
		owners, adoption, stillManaged, helmRecord, hooks, prune, losses, foreignWebhooks, releaseAvailability, effects)
}

// Repair runs the checks of a repair.
func Repair(a *plan.Analysis) Findings {
	return run(a, webhooks, stages, kinds, sizes, namespaces, terminating, repairable, versions, losses, foreignWebhooks)
}

// Uninstall runs the checks of an uninstall.
func Uninstall(a *plan.Analysis) Findings { return run(a, losses, strandedConversions) }

// Cluster runs the checks for what anyone has installed.
func Cluster(a *plan.Analysis) Findings { return run(a, webhooks, onlyReachable) }

func webhooks(a *plan.Analysis) Findings {
	return run(a, clusterVersion, cycles, gates, outages, Certificates, unverified, singleReplicas)
}

func run(a *plan.Analysis, checks ...Checker) (findings Findings) {
	for _, check := range checks {
		findings = append(findings, check(a)...)
	}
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
