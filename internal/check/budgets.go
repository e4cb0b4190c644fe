package check

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// othersBudgets returns the budgets that cover the release's pods and are not its own.
func othersBudgets(f *facts.Facts) (others []*object.Object, findings Findings) {
	for _, t := range f.Targets {
		if t.Live == nil || !t.Ref.Is(object.Deployment, object.StatefulSet) {
			continue
		}
		live, read := f.Snapshot.Budgets[t.Ref.Namespace]
		if !read {
			findings = append(findings, Finding{NotChecked, Warning, t.Ref.String(),
				"whether another budget covers it was not checked", "allow list on poddisruptionbudgets"})
		}
		for _, budget := range live {
			own := object.ReleaseOf(budget) == f.Release.Name || f.Target(object.RefOf(budget)) != nil
			if !own && !slices.Contains(others, budget) && object.NewPDB(budget).Covers(t.Object) {
				others = append(others, budget)
			}
		}
	}
	return others, findings
}

func budgets(set object.WorkloadSet) (findings Findings) {
	budgetOf := map[*object.Workload]object.Ref{}
	for _, budget := range set.BudgetsWidestFirst() {
		if when := whenBlocking(budget); when != "" {
			findings = append(findings, blocksDrain(budget, when))
		}
		for _, workload := range budget.Workloads {
			if first, taken := budgetOf[workload]; taken {
				const message = "%s also covers the pods of %s, and a pod with 2 budgets cannot be evicted"
				findings = append(findings, Finding{PDBBlocksDrain, Warning, budget.Ref.String(),
					fmt.Sprintf(message, first, workload.Ref), "kubectl delete " + kubectlName(budget.Ref)})
			}
			budgetOf[workload] = budget.Ref
		}
	}
	return findings
}

func blocksDrain(budget *object.PDB, when string) Finding {
	rule := "minAvailable: " + budget.Spec.MinAvailable.String()
	if limit := budget.Spec.MaxUnavailable; limit != nil {
		rule = "maxUnavailable: " + limit.String()
	}
	const patch = `'{"spec":{"minAvailable":null,"maxUnavailable":1}}'`
	fix := "kubectl patch " + kubectlName(budget.Ref) + " --type=merge -p " + patch
	if object.ReleaseOf(budget.Object) != "" {
		fix = "set highAvailability to true or false, or run " + fix
	}
	return Finding{PDBBlocksDrain, Warning, budget.Ref.String(),
		fmt.Sprintf("%s allows no disruption while %s, so a drain would hang", rule, when), fix}
}

// whenBlocking says in which state a budget lets no pod go, or returns "".
func whenBlocking(budget *object.PDB) string {
	known := 0
	for _, workload := range budget.Workloads {
		known += max(workload.Replicas, workload.CurrentReplicas, object.MinReplicas(workload))
	}
	// A budget that counts other pods too, such as an operator's, can only be judged as it stands.
	if budget.ExpectedPods > known {
		if budget.AllowedDisruptions(budget.ExpectedPods) == 0 {
			return fmt.Sprintf("all its %d pods are healthy", budget.ExpectedPods)
		}
	} else if budget.BlocksDrain() {
		return fmt.Sprintf("%s is at its least size of %d", budget.Workloads[0].Ref, object.MinReplicas(budget.Workloads...))
	}
	return ""
}
