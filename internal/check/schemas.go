package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
)

// SchemaImpact is what the new schemas of a CRD do to its live objects.
type SchemaImpact struct {
	CRD object.Ref
	// Dropped holds the paths of pruned values, and Broken the rules that objects would newly break.
	Dropped, Broken Tally
	// Unread says why some objects were not checked, or is nil.
	Unread error
}

// Findings is empty if no object is affected.
func (s *SchemaImpact) Findings() Findings {
	findings := s.Dropped.findings(func(ref object.Ref, paths string) Finding {
		return Finding{CRDDropsData, Error, ref.String(),
			fmt.Sprintf("the new schema of %s would drop its %s", s.CRD.Name, paths),
			"move or remove those values first, or accept the loss with --skip-check " + string(CRDDropsData)}
	})
	findings = append(findings, s.Broken.findings(func(ref object.Ref, rules string) Finding {
		return Finding{CRDInvalidatesObjects, Warning, ref.String(),
			fmt.Sprintf("it would fail the new schema of %s: %s", s.CRD.Name, rules),
			"correct it; until then it stays, and an update to it may be refused"}
	})...)
	if s.Unread != nil {
		findings = append(findings, Finding{NotChecked, Warning, s.CRD.String(),
			"its schema changes, and its objects were not checked for values that this drops: " + s.Unread.Error(),
			"make list on " + s.CRD.Name + " work for this user first, in the stored version"})
	}
	return findings
}
