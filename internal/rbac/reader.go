package rbac

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

// ForReader returns the part of the needs that a plan has. Where a release's rights must be cluster-wide,
// its Secrets go by name, so that a reader cannot read those of others.
func (n *Needs) ForReader(releases []record.Release) *Needs {
	reader := &Needs{grants: map[grant]bool{}}
	for g := range n.grants {
		onlyARunReads := strings.Contains(g.resource, "/") || slices.Contains([]string{"leases", "events"}, g.resource)
		allSecrets := g == grant{resource: "secrets", verb: g.verb}
		if isRead(g.verb) && !onlyARunReads && !allSecrets {
			reader.grants[g] = true
		}
	}
	for _, release := range releases {
		// A take-over reads Helm's record. A Role is only for a namespace that already has one.
		if release.Chart != nil && n.grants[grant{release.Namespace, "", "persistentvolumeclaims", "", "list"}] {
			reader.allow(release.Namespace, "secrets", "get list")
		}
		desired, _ := facts.Resolve(release, object.APIs{})
		for _, d := range desired {
			switch byKind := (grant{d.Ref.Namespace, d.Ref.Group, "secrets", "", "get"}); {
			case d.Ref.Is(object.Secret) && !reader.grants[byKind]:
				reader.allow("", "secrets", "get", d.Ref.Name)
			case d.Ref.Is(object.Lease):
				reader.allow("", resourceOf(d), "get", d.Ref.Name)
			}
		}
	}
	return reader
}
