package order

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
)

// issuersOf finds the custom resources for which something is issued that a server uses. They must precede the wait for it.
func issuersOf(d *decide.Decisions, home map[object.Ref]plan.StageName) map[object.Ref]bool {
	candidates := slices.DeleteFunc(slices.Clone(d.Targets), func(t *decide.Target) bool {
		return !t.OwnKind || home[t.Ref] != plan.Resources || t.Action == plan.Postpone
	})
	var found []*decide.Target
	for _, server := range d.Servers {
		for _, workload := range server.Workloads {
			for _, used := range object.References(d.Target(workload).Object) {
				found = append(found, slices.DeleteFunc(slices.Clone(candidates), func(t *decide.Target) bool { return !issues(d, t, used) })...)
			}
		}
	}
	issuers := map[object.Ref]bool{}
	for ; len(found) > 0; found = found[1:] {
		if t := found[0]; !issuers[t.Ref] {
			issuers[t.Ref] = true
			found = append(found, slices.DeleteFunc(slices.Clone(candidates), func(other *decide.Target) bool { return !names(t, other) })...)
		}
	}
	return issuers
}

// issues reports whether a resource names a Secret or a ConfigMap, or whether a missing one is named after it.
func issues(d *decide.Decisions, t *decide.Target, used object.Ref) bool {
	if shipped := d.Target(used); shipped != nil && len(object.Map(shipped.Object.Object, "data")) > 0 {
		return false
	}
	namedAfter := strings.HasPrefix(used.Name, t.Ref.Name) || strings.Contains(used.Name+"-", "-"+t.Ref.Name+"-")
	return (t.Ref.Namespace == used.Namespace || t.Ref.Namespace == "") && (t.Mentions(used.Name) || (namedAfter && d.LacksData(used)))
}

// names is true as for a Certificate and its Issuer, or for an Issuer and the Certificate whose Secret has its CA.
func names(t, other *decide.Target) bool {
	secret := object.String(other.Object.Object, "spec", "secretName")
	return t.Mentions(other.Ref.Name) || (secret != "" && t.Mentions(secret))
}
