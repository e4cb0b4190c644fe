package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

const readOnlyRoles = "to check it, give kubectl auth reconcile what installer rbac --read-only prints, for the installed version and for this one"

// Forbidden lists what a plan could not read. It is neither a change nor known to be as it should.
func Forbidden(a *planner.Analysis) (findings Findings) {
	if a.History.Guessed {
		findings = append(findings, Finding{NotChecked, Warning, "Secret/" + a.StateNamespace + "/staged-installer." + a.Release.Name,
			"this user may not read the release's record, so the plan lacks what would be pruned, which hooks and finished Jobs " +
				"would run again, and any change to values that a chart generates", readOnlyRoles})
	}
	byKind := map[string][]string{}
	for _, ref := range object.SortedRefs(a.Snapshot.Forbidden) {
		byKind[ref.Kind] = append(byKind[ref.Kind], ref.String())
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		finding := Finding{NotChecked, Warning, kind, "this user may not read " + strings.Join(byKind[kind], ", "), readOnlyRoles}
		if len(byKind[kind]) == 1 {
			finding.Object, finding.Message = byKind[kind][0], "this user may not read it"
		}
		findings = append(findings, finding)
	}
	for _, gap := range a.Snapshot.Gaps {
		findings = append(findings, Unread(gap))
	}
	return findings
}

// WithUnprobed has one finding for all webhooks that the user may not probe, in place of one for each connection.
func (f Findings) WithUnprobed(known *facts.Facts) Findings {
	if !slices.ContainsFunc(slices.Collect(maps.Values(known.Snapshot.Answers)), func(answer webhook.Answer) bool { return answer.Unprobed }) {
		return f
	}
	var names []string
	for id, answer := range known.Snapshot.Answers {
		// A reader is not to be told to get the proxy, which reaches past the API server.
		if answer.Unprobed || (answer.Detail == webhook.NeedsProxy && id.Name != "") {
			names = append(names, id.Name)
			f = slices.DeleteFunc(f, func(finding Finding) bool {
				return finding.Code == NotChecked && strings.HasPrefix(finding.Message, "webhook "+id.Name+" ")
			})
		}
	}
	slices.Sort(names)
	message := "a probe needs the right to write, so these webhooks are not known to answer: " + strings.Join(slices.Compact(names), ", ")
	return append(f, Finding{NotChecked, Warning, "", message, "none; apply proves them"})
}

// Unread is the finding for a read that the cluster has refused.
func Unread(refusal string) Finding { return Finding{NotChecked, Warning, "", refusal, readOnlyRoles} }

// MayOnlyRead takes the place of Denied for a user who may make none of a plan's writes, and so will not run it.
func MayOnlyRead() Finding {
	return Finding{NotChecked, Warning, "", "this user may only read, so the rights of whoever applies the plan were not checked",
		"none; apply checks them before it writes"}
}

// WithoutDryRun lists the writes that no dry-run has accepted. Forbidden means that the user may make none of them.
func WithoutDryRun(refs []object.Ref, forbidden bool) Findings {
	if len(refs) == 0 {
		return nil
	}
	finding := Finding{NotChecked, Note, "", "the cluster cannot judge them before the run", "none; the server has the last word when they are written"}
	if forbidden {
		finding.Severity, finding.Message = Warning, "a dry-run needs the right to write"
	}
	what := refs[0].String()
	if len(refs) > 1 {
		what += fmt.Sprintf(" and %d more", len(refs)-1)
	}
	finding.Message = what + ": checked against schemas at most, and not against policies, quotas or webhooks; " + finding.Message
	return Findings{finding}
}
