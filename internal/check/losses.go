package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/safety"
)

const grantLists = "make that list work, as with the roles that installer rbac prints"

// losses words package safety's verdict on the plan, and what it could not find out.
func losses(a *planner.Analysis) (findings Findings) {
	deleted, scaled := map[string][]object.Ref{}, map[string][]object.Ref{}
	for _, loss := range a.Losses {
		switch why := loss.Answer.Why; {
		case loss.Answer.Cause != safety.Unread:
			findings = append(findings, lost(a, loss))
		case loss.Scales:
			scaled[why] = append(scaled[why], loss.Step.Object)
		default:
			deleted[why] = append(deleted[why], loss.Step.Object)
		}
	}
	return slices.Concat(findings, doubts("deleted", deleted), doubts("scaled down", scaled), spared(a), unsearched(a))
}

// doubts has one finding for each fact that was not read, with the objects whose fate hangs on it.
func doubts(fate string, byCause map[string][]object.Ref) (findings Findings) {
	for _, why := range slices.Sorted(maps.Keys(byCause)) {
		findings = append(findings, Finding{WouldLoseData, Error, byCause[why][0].String(), "it would be " + fate + withOthers(byCause[why]) + ", and " + why,
			grantLists + "; --skip-check " + string(WouldLoseData) + " accepts the risk"})
	}
	return findings
}

func lost(a *planner.Analysis, loss plan.Loss) Finding {
	step, answer := loss.Step, loss.Answer
	finding := Finding{WouldLoseData, Error, step.Object.String(), fmt.Sprintf("the plan must %s it, and %s", step.Action, answer.Why),
		"save what it holds and delete it yourself, or give the release's object another name"}
	switch {
	case answer.Cause == safety.Scaled:
		finding.Message = "it would let pods go, and " + answer.Why
		finding.Fix = "keep its size, set whenScaled: Retain, or take the mark off the claim"
	case answer.Cause != safety.Called:
		if step.Action == plan.Run || step.Action == plan.Recreate {
			finding.Message = "it would be deleted and made anew, and " + answer.Why
		}
	case step.Deletion.Purpose == safety.Prune && !safety.IsOthers(answer.Caller, a.Release.Name):
		finding.Code, finding.Message = UnsafePrune, "it would be pruned, but "+answer.Why
		finding.Fix = "check that the source is complete, or remove what calls the Service too"
	default:
		finding.Message = "it would be deleted, but " + answer.Why
		finding.Fix = "first delete " + object.RefOf(answer.Caller).String() + ", or point it at another Service"
		if owner := object.ReleaseOf(answer.Caller); owner != "" && owner != a.Release.Name {
			finding.Fix = fmt.Sprintf("first uninstall release %s, or take %s out of it", owner, object.RefOf(answer.Caller))
		}
	}
	return finding
}

func withOthers(refs []object.Ref) string {
	if len(refs) == 1 {
		return ""
	}
	return fmt.Sprintf(" with %d more", len(refs)-1)
}

func spared(a *planner.Analysis) (findings Findings) {
	byCause := map[string][]object.Ref{}
	for _, spared := range a.Spared() {
		byCause[spared.Why] = append(byCause[spared.Why], spared.Object)
	}
	for _, why := range slices.Sorted(maps.Keys(byCause)) {
		findings = append(findings, Finding{NotChecked, Warning, byCause[why][0].String(),
			"it stays" + withOthers(byCause[why]) + ", since " + why, grantLists + "; the next apply then prunes what the release has dropped"})
	}
	return findings
}

// unsearched names the kinds among which nobody has looked for what a deletion takes along.
func unsearched(a *planner.Analysis) Findings {
	var kinds []string
	for _, list := range a.Snapshot.Lists {
		for _, kind := range list.Skipped {
			kinds = append(kinds, kind.String())
		}
	}
	slices.Sort(kinds)
	if kinds = slices.Compact(kinds); len(kinds) == 0 {
		return nil
	}
	// People give owners to these more than to any other kind.
	common := slices.DeleteFunc([]string{object.Secret.Kind, object.ConfigMap.Kind}, func(kind string) bool { return !slices.Contains(kinds, kind) })
	named, rest := cmp.Or(strings.Join(common, ", "), kinds[0]), len(kinds)-max(len(common), 1)
	if rest > 0 {
		named += fmt.Sprintf(" and %d more kinds", rest)
	}
	return Findings{{NotChecked, Warning, "", named + " cannot be listed, so it is not known whether such an object is owned by one that is deleted",
		"if someone gives such objects an owner in this release, grant the right to list them"}}
}

// strandedConversions is for CRDs that stay while their conversion webhook goes. Kubernetes empties a namespace
// through the preferred version of each kind, and cannot while an object of it needs converting.
func strandedConversions(a *planner.Analysis, options planner.UninstallOptions) (findings Findings) {
	for _, crd := range a.Stranded() {
		preferred, _ := a.Snapshot.APIs.Preferred(object.DefinedKind(crd))
		list, stored := a.CustomResources(crd), object.Strings(crd.Object, "status", "storedVersions")
		if !preferred.Namespaced || slices.Equal(stored, []string{preferred.Version}) || (len(list.Objects) == 0 && list.Failure == "") {
			continue
		}
		fix := "delete them while the release runs, with kubectl delete " + shellWord(crd.GetName()) + " --all --all-namespaces"
		if _, shipped := a.History.Inventory[object.RefOf(crd)]; shipped && !options.Purge {
			fix += ", or uninstall with --purge"
		}
		findings = append(findings, Finding{ConversionLeft, Warning, object.RefOf(crd).String(),
			"it stays, and its conversion webhook goes, so the deletion of namespaces with its objects will hang" + namespacesOf(list.Objects),
			fix + "; afterwards, apply the release again first"})
	}
	return findings
}

func namespacesOf(objects []*object.Object) string {
	const most = 5
	names := map[string]bool{}
	for _, o := range objects {
		names[o.GetNamespace()] = true
	}
	switch sorted := slices.Sorted(maps.Keys(names)); {
	case len(sorted) == 0:
		return ""
	case len(sorted) > most:
		return fmt.Sprintf(": %s and %d more", strings.Join(sorted[:most], ", "), len(sorted)-most)
	default:
		return ": " + strings.Join(sorted, ", ")
	}
}
