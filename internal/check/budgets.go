package check

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// othersBudgets returns the budgets that cover the release's pods and are not its own.
func othersBudgets(p *plan.Plan) (others plan.Fleet, findings Findings) {
	for _, t := range p.Targets {
		if t.Live == nil || !t.Ref.Is(object.Deployment, object.StatefulSet) {
			continue
		}
		live, read := p.Snapshot.Budgets[t.Ref.Namespace]
		if !read {
			findings = append(findings, Finding{NotChecked, Warning, t.Ref.String(), "whether another budget covers it was not checked", "allow list on poddisruptionbudgets"})
		}
		for _, budget := range live {
			if object.ReleaseOf(budget) != p.Release.Name && p.Target(object.RefOf(budget)) == nil && plan.Covers(budget, t.Object) && !slices.Contains(others, budget) {
				others = append(others, budget)
			}
		}
	}
	return others, findings
}

func budgets(fleet plan.Fleet) (findings Findings) {
	budgetOf := map[*object.Object]object.Ref{}
	for _, budget := range fleet.WidestFirst(fleet.Budgets()) {
		ref := object.RefOf(budget)
		if when := whenBlocking(fleet, budget); when != "" {
			rule := fmt.Sprint("minAvailable: ", object.Value(budget.Object, "spec", "minAvailable"))
			if limit := object.Value(budget.Object, "spec", "maxUnavailable"); limit != nil {
				rule = fmt.Sprint("maxUnavailable: ", limit)
			}
			fix := "kubectl patch " + kubectlName(ref) + ` --type=merge -p '{"spec":{"minAvailable":null,"maxUnavailable":1}}'`
			if object.ReleaseOf(budget) != "" {
				fix = "set highAvailability to true or false, or run " + fix
			}
			findings = append(findings, Finding{PDBBlocksDrain, Warning, ref.String(),
				fmt.Sprintf("%s allows no disruption while %s, so a drain would hang", rule, when),
				fix})
		}
		for _, workload := range fleet.Covered(budget) {
			if first, taken := budgetOf[workload]; taken {
				findings = append(findings, Finding{PDBBlocksDrain, Warning, ref.String(),
					fmt.Sprintf("%s also covers the pods of %s, and a pod with 2 budgets cannot be evicted", first, object.RefOf(workload)), "kubectl delete " + kubectlName(ref)})
			}
			budgetOf[workload] = ref
		}
	}
	return findings
}

// whenBlocking says in which state a budget lets no pod go, or returns "".
func whenBlocking(fleet plan.Fleet, budget *object.Object) string {
	covered, known := fleet.Covered(budget), int64(0)
	for _, workload := range covered {
		known += max(object.Int(workload.Object, 1, "spec", "replicas"), object.Int(workload.Object, 0, "status", "replicas"), int64(fleet.LeastSize(workload)))
	}
	// A budget that counts other pods too, such as an operator's, can only be judged as it stands.
	if counted := object.Int(budget.Object, 0, "status", "expectedPods"); counted > known {
		if plan.AllowedDisruptions(budget, int(counted)) == 0 {
			return fmt.Sprintf("all its %d pods are healthy", counted)
		}
	} else if fleet.BlocksDrain(budget) {
		return fmt.Sprintf("%s is at its least size of %d", object.RefOf(covered[0]), fleet.LeastSize(covered...))
	}
	return ""
}
