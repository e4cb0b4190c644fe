package check

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// operator refuses what an operator owns unless the run takes that from it, and then names what the operator leaves behind.
func operator(a *planner.Analysis, options planner.ApplyOptions) Findings {
	owned, known := a.OwnedByOperator(), a.Others.Operator
	if len(owned) == 0 {
		return nil
	} else if len(a.HandOver.Disowned) > 0 {
		return Findings{leftBehind(a)}
	}
	var fix []string
	for _, ref := range known.Running {
		if ref.Is(object.Deployment, object.StatefulSet) {
			fix = append(fix, "kubectl scale --replicas=0 "+kubectlName(ref))
		} else {
			fix = append(fix, "kubectl delete "+kubectlName(ref))
		}
	}
	switch {
	case known.Doubt != "":
		fix = []string{"it is not known whether its operator runs, since " + known.Doubt + "; grant that right, stop the operator, and add --adopt"}
	case len(fix) > 0 && options.Adopt:
		fix = slices.Insert(fix, 0, "stop its operator, and wait until the pods are gone:")
	case len(fix) > 0:
		fix = slices.Insert(fix, 0, "stop its operator, and then add --adopt:")
	default:
		fix = []string{"its operator has no pod; add --adopt to remove the owner references"}
	}
	message := facts.OwnerRef(a.OperatorsOf(owned[0])[0], "").String() + " owns it, and deleting that would delete it too"
	if len(owned) > 1 {
		message += fmt.Sprintf("; %d more objects have such an owner", len(owned)-1)
	}
	return Findings{{OwnedElsewhere, Error, object.RefOf(owned[0]).String(), message, strings.Join(fix, "\n")}}
}

// leftBehind gives the commands in an order that works: the operator's dead webhooks would refuse the others.
func leftBehind(a *planner.Analysis) Finding {
	owners := map[object.Ref]bool{}
	for _, live := range a.HandOver.Disowned {
		for _, reference := range a.OperatorsOf(live) {
			owner := facts.OwnerRef(reference, live.GetNamespace())
			if resource, served := a.APIs.Preferred(owner.GroupKind()); !resource.Namespaced && served {
				owners[facts.OwnerRef(reference, "")] = true
			} else if served {
				owners[owner] = true
			}
		}
	}
	var left, kept []object.Ref
	for _, o := range a.Others.Operator.Others {
		if ref := object.RefOf(o); ref.HoldsUserData() {
			kept = append(kept, ref)
		} else {
			left = append(left, ref)
		}
	}
	var commands []string
	for _, hook := range a.Snapshot.Webhooks {
		groups := a.OperatorGroups(a.HandOver.Disowned)
		guardsOwners := slices.ContainsFunc(hook.Spec.Rules, func(rule admissionv1.RuleWithOperations) bool {
			return slices.ContainsFunc(rule.APIGroups, func(group string) bool { return slices.Contains(groups, group) })
		})
		if !a.Webhooks.Uses(hook) && (guardsOwners || slices.ContainsFunc(left, hook.Calls)) {
			commands = appendNew(commands, "kubectl delete "+kubectlName(hook.Configuration))
		}
	}
	for _, owner := range object.SortedRefs(owners) {
		commands = append(commands, "kubectl patch "+kubectlName(owner)+` --type merge -p '{"metadata":{"finalizers":null}}'`,
			"kubectl delete --cascade=orphan "+kubectlName(owner))
	}
	for _, ref := range left {
		commands = append(commands, "kubectl delete "+kubectlName(ref))
	}
	message := "the operator leaves its resources, and what else they own that the release does not ship"
	for _, ref := range kept {
		message += "\n" + ref.String() + " may hold data, so no command below deletes it"
	}
	return Finding{LeftBehind, Warning, "", message,
		"never start the operator again; once this run has succeeded, remove what you do not need, in this order:\n" + strings.Join(commands, "\n")}
}
