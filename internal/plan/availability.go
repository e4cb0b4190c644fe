package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
)

// WithAvailability returns the release with highAvailability applied. With high false, it only loosens budgets.
func WithAvailability(release Release, high bool) Release {
	release.Documents = slices.Clone(release.Documents)
	var fleet Fleet
	for i, document := range release.Documents {
		ref := object.RefOf(document.Object)
		if ref.Is(object.Deployment, object.StatefulSet, object.Autoscaler, object.DisruptionBudget, object.Service) {
			release.Documents[i].Object = document.Object.DeepCopy()
			if ref.Namespace == "" {
				release.Documents[i].Object.SetNamespace(release.Namespace)
			}
		}
		fleet = append(fleet, release.Documents[i].Object)
	}
	chosen := fleet.Scalable().Where(func(workload *object.Object) bool {
		budgets := fleet.budgetsOf(workload)
		return len(budgets) > 1 || slices.ContainsFunc(budgets, fleet.BlocksDrain) || (high && fleet.serves(workload))
	})
	for _, workload := range chosen {
		budgets := fleet.WidestFirst(fleet.budgetsOf(workload))
		at := slices.IndexFunc(release.Documents, func(d object.Document) bool { return d.Object == workload })
		if high {
			release.Documents[at].Rules.Spread = true
			replicate(workload, fleet.AutoscalerOf(object.RefOf(workload)))
		}
		if len(budgets) == 0 && high {
			budgets = Fleet{fleet.newBudget(workload)}
			fleet = append(fleet, budgets[0])
			release.Documents = append(release.Documents, object.Document{Object: budgets[0], Origin: release.Documents[at].Origin})
		}
		for i, budget := range budgets {
			if i == 0 {
				object.Remove(budget.Object, "spec", "minAvailable")
				object.Set(budget.Object, int64(1), "spec", "maxUnavailable")
				continue
			}
			// The eviction API refuses a pod that has two budgets. One that is another workload's only budget stays.
			if slices.ContainsFunc(fleet.Covered(budget), func(other *object.Object) bool { return len(fleet.budgetsOf(other)) == 1 }) {
				continue
			}
			release.Documents = slices.DeleteFunc(release.Documents, func(d object.Document) bool { return d.Object == budget })
			fleet = fleet.Where(func(o *object.Object) bool { return o != budget })
		}
	}
	return release
}

func (f Fleet) budgetsOf(workload *object.Object) Fleet {
	return f.Where(func(o *object.Object) bool { return object.KindOf(o) == object.DisruptionBudget && Covers(o, workload) })
}

// serves reports whether the API server calls a workload.
func (f Fleet) serves(workload *object.Object) bool {
	return slices.ContainsFunc(f, func(service *object.Object) bool {
		return object.KindOf(service) == object.Service && Selects(service, workload) &&
			slices.ContainsFunc(f, func(caller *object.Object) bool {
				return slices.Contains(CalledServices(caller), object.RefOf(service))
			})
	})
}

func replicate(workload, hpa *object.Object) {
	atLeastTwo := func(o *object.Object, field string) {
		object.Set(o.Object, max(object.Int(o.Object, 1, "spec", field), 2), "spec", field)
	}
	atLeastTwo(workload, "replicas")
	if hpa != nil {
		atLeastTwo(hpa, "minReplicas")
		atLeastTwo(hpa, "maxReplicas")
		for _, used := range Utilizations(hpa) {
			for _, container := range used.Lacking(workload) {
				if used.Resource == "cpu" {
					object.Set(container, "100m", "resources", "requests", "cpu")
				}
			}
		}
	}
	isDeployment := object.KindOf(workload) == object.Deployment
	if isDeployment && ExclusiveTopology(workload) != "" && object.String(workload.Object, "spec", "strategy", "type") != "Recreate" {
		// There may be no node left for a surge pod.
		object.Set(workload.Object, int64(1), "spec", "strategy", "rollingUpdate", "maxUnavailable")
	}
	template := object.PodTemplate(workload)
	constraints := object.Maps(template, "spec", "topologySpreadConstraints")
	if template == nil || slices.ContainsFunc(constraints, func(c map[string]any) bool { return c["topologyKey"] == corev1.LabelHostname }) {
		return
	}
	// A preference, since a demand would hold up a drain of all nodes but one.
	spread := map[string]any{
		"maxSkew": int64(1), "topologyKey": corev1.LabelHostname, "whenUnsatisfiable": string(corev1.ScheduleAnyway),
		"labelSelector": object.Value(workload.DeepCopy().Object, "spec", "selector"),
	}
	if isDeployment {
		spread["matchLabelKeys"] = []any{"pod-template-hash"}
	}
	object.SetMaps(template, append(constraints, spread), "spec", "topologySpreadConstraints")
}

func (f Fleet) newBudget(workload *object.Object) *object.Object {
	budget := &object.Object{}
	budget.SetGroupVersionKind(object.DisruptionBudget.WithVersion("v1"))
	budget.SetNamespace(workload.GetNamespace())
	budget.SetName(workload.GetName())
	for slices.ContainsFunc(f, func(o *object.Object) bool { return object.RefOf(o) == object.RefOf(budget) }) {
		budget.SetName(budget.GetName() + "-ha")
	}
	object.Set(budget.Object, object.Value(workload.DeepCopy().Object, "spec", "selector"), "spec", "selector")
	return budget
}
