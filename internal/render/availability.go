package render

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// WithAvailability returns the documents with highAvailability applied, and leaves its input as it is.
// With high false, it only loosens budgets. The namespace is for objects that name none.
func WithAvailability(documents []object.Document, namespace string, high bool) []object.Document {
	edit := newAvailabilityEdit(documents, namespace)
	for _, workload := range edit.workloadsToChange(high) {
		if high {
			edit.replicate(workload)
		}
		edit.loosenBudgets(workload)
	}
	return edit.documents
}

// availabilityEdit keeps the documents and their typed view in step while budgets come and go.
type availabilityEdit struct {
	documents []object.Document
	set       object.WorkloadSet
}

func newAvailabilityEdit(documents []object.Document, namespace string) *availabilityEdit {
	edit := &availabilityEdit{documents: slices.Clone(documents)}
	for i, document := range documents {
		ref := object.RefOf(document.Object)
		if ref.Is(object.Deployment, object.StatefulSet, object.Autoscaler, object.DisruptionBudget, object.Service) {
			edit.documents[i].Object = document.Object.DeepCopy()
			if ref.Namespace == "" {
				edit.documents[i].Object.SetNamespace(namespace)
			}
		}
	}
	edit.set = object.NewWorkloadSet(object.ObjectsOf(edit.documents))
	return edit
}

// workloadsToChange returns those that would block a drain, and with high also those that the API server calls.
func (e *availabilityEdit) workloadsToChange(high bool) []*object.Workload {
	services := servicesCalledByAPIServer(object.ObjectsOf(e.documents))
	var chosen []*object.Workload
	for _, workload := range e.set.Workloads {
		budgets := e.set.BudgetsOf(workload)
		blocksDrain := len(budgets) > 1 || slices.ContainsFunc(budgets, (*object.PDB).BlocksDrain)
		called := slices.ContainsFunc(services, func(s *object.Object) bool { return object.Selects(s, workload.Object) })
		if blocksDrain || (high && called) {
			chosen = append(chosen, workload)
		}
	}
	return chosen
}

func servicesCalledByAPIServer(objects []*object.Object) []*object.Object {
	var called []object.Ref
	for _, o := range objects {
		called = append(called, webhook.CalledServices(o)...)
	}
	return slices.DeleteFunc(object.OfKind(objects, object.Service), func(service *object.Object) bool {
		return !slices.Contains(called, object.RefOf(service))
	})
}

// replicate gives a workload at least two pods, spread over nodes, and a budget.
func (e *availabilityEdit) replicate(workload *object.Workload) {
	at := slices.IndexFunc(e.documents, func(d object.Document) bool { return d.Object == workload.Object })
	e.documents[at].Rules.Spread = true
	raiseToTwo(workload.Object, "replicas")
	if hpa := workload.Autoscaler; hpa != nil {
		raiseToTwo(hpa.Object, "minReplicas")
		raiseToTwo(hpa.Object, "maxReplicas")
		requestCPU(workload)
	}
	rolls := workload.Ref.Is(object.Deployment) && workload.Strategy.Type != appsv1.RecreateDeploymentStrategyType
	if rolls && workload.AntiAffinityTopology() != "" {
		// There may be no node left for a surge pod.
		object.Set(workload.Object.Object, int64(1), "spec", "strategy", "rollingUpdate", "maxUnavailable")
	}
	spreadOverNodes(workload)
	if len(e.set.BudgetsOf(workload)) == 0 {
		e.addBudget(workload, e.documents[at].Origin)
	}
}

func raiseToTwo(o *object.Object, field string) {
	object.Set(o.Object, max(object.Int(o.Object, 1, "spec", field), 2), "spec", field)
}

// requestCPU adds the requests without which the workload's HPA cannot measure CPU utilization.
func requestCPU(workload *object.Workload) {
	for _, utilization := range workload.Autoscaler.Utilizations {
		if utilization.Resource != corev1.ResourceCPU {
			continue
		}
		names := utilization.ContainersWithoutRequest(workload.Pod)
		for _, container := range object.Containers(workload.Object) {
			if slices.Contains(names, object.String(container, "name")) {
				object.Set(container, "100m", "resources", "requests", "cpu")
			}
		}
	}
}

func spreadOverNodes(workload *object.Workload) {
	template := object.PodTemplate(workload.Object)
	byNode := func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == corev1.LabelHostname }
	if template == nil || slices.ContainsFunc(workload.Pod.TopologySpreadConstraints, byNode) {
		return
	}
	spread := map[string]any{
		"maxSkew":     int64(1),
		"topologyKey": corev1.LabelHostname,
		// DoNotSchedule would hold up a drain of all nodes but one.
		"whenUnsatisfiable": string(corev1.ScheduleAnyway),
		"labelSelector":     object.Value(workload.Object.DeepCopy().Object, "spec", "selector"),
	}
	if workload.Ref.Is(object.Deployment) {
		spread["matchLabelKeys"] = []any{appsv1.DefaultDeploymentUniqueLabelKey}
	}
	constraints := object.Maps(template, "spec", "topologySpreadConstraints")
	object.SetMaps(template, append(constraints, spread), "spec", "topologySpreadConstraints")
}

func (e *availabilityEdit) addBudget(workload *object.Workload, origin string) {
	budget := &object.Object{}
	budget.SetGroupVersionKind(object.DisruptionBudget.WithVersion("v1"))
	budget.SetNamespace(workload.Ref.Namespace)
	budget.SetName(workload.Ref.Name)
	for slices.ContainsFunc(e.set.Budgets, func(b *object.PDB) bool { return b.Ref == object.RefOf(budget) }) {
		budget.SetName(budget.GetName() + "-ha")
	}
	object.Set(budget.Object, object.Value(workload.Object.DeepCopy().Object, "spec", "selector"), "spec", "selector")
	allowOneDisruption(budget)
	e.set.AddBudget(budget)
	e.documents = append(e.documents, object.Document{Object: budget, Origin: origin})
}

// loosenBudgets keeps a workload's widest budget and drops the rest, since a pod with two budgets cannot be evicted.
// One that is another workload's only budget stays.
func (e *availabilityEdit) loosenBudgets(workload *object.Workload) {
	hasOneBudget := func(w *object.Workload) bool { return len(e.set.BudgetsOf(w)) == 1 }
	for i, budget := range e.set.BudgetsOf(workload) {
		if i == 0 {
			allowOneDisruption(budget.Object)
		} else if !slices.ContainsFunc(budget.Workloads, hasOneBudget) {
			e.documents = slices.DeleteFunc(e.documents, func(d object.Document) bool { return d.Object == budget.Object })
			e.set.Budgets = slices.DeleteFunc(e.set.Budgets, func(b *object.PDB) bool { return b == budget })
		}
	}
}

func allowOneDisruption(budget *object.Object) {
	object.Remove(budget.Object, "spec", "minAvailable")
	object.Set(budget.Object, int64(1), "spec", "maxUnavailable")
}
