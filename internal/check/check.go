// Package check finds what would go wrong, before anything is written. It is pure.
package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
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

// Finished returns the findings sorted, each once, and without the skipped codes.
func (f Findings) Finished(skipped []string) Findings {
	f = slices.DeleteFunc(object.Unique(f), func(finding Finding) bool { return slices.Contains(skipped, string(finding.Code)) })
	f.Sort()
	return f
}

// OnlyLackRights reports whether every error is one that a grant would cure, so that a retry may help.
func (f Findings) OnlyLackRights() bool {
	return !slices.ContainsFunc(f, func(finding Finding) bool { return finding.Severity == Error && finding.Code != PermissionDenied })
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

// Refusal is an error that no retry will cure, found before anything was written.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return Refusal{fmt.Sprintf(format, args...)} }
