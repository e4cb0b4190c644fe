package render

import (
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// portNumbers returns the ports of a workload that have a name.
func portNumbers(o *object.Object) map[string]int64 {
	numbers := map[string]int64{}
	for _, container := range object.Containers(o) {
		for _, port := range object.Maps(container, "ports") {
			if name := object.String(port, "name"); name != "" {
				numbers[name] = object.Int(port, 0, "containerPort")
			}
		}
	}
	return numbers
}

// usePortNumbers keeps a workload's probes, hooks and Services working when a port has lost one of its names.
func (l *Loaded) usePortNumbers(workload *object.Object, lost map[string]int64, namespace string) {
	if len(lost) == 0 {
		return
	}
	renumber := func(fields map[string]any, field string) {
		if number, isLost := lost[object.String(fields, field)]; isLost {
			fields[field] = number
		}
	}
	handlers := [][]string{
		{"livenessProbe"}, {"readinessProbe"}, {"startupProbe"}, {"lifecycle", "postStart"}, {"lifecycle", "preStop"},
	}
	for _, container := range object.Containers(workload) {
		for _, path := range handlers {
			renumber(object.Map(object.Map(container, path...), "httpGet"), "port")
			renumber(object.Map(object.Map(container, path...), "tcpSocket"), "port")
		}
	}
	placed := workload.DeepCopy()
	placed.SetNamespace(namespaceOf(workload, namespace))
	for _, service := range object.OfKind(object.ObjectsOf(l.Documents), object.Service) {
		selector := service.DeepCopy()
		if selector.SetNamespace(namespaceOf(service, namespace)); object.Selects(selector, placed) {
			for _, port := range object.Maps(service.Object, "spec", "ports") {
				renumber(port, "targetPort")
			}
		}
	}
}

// findNamesInUse notes the lost names of a workload's ports that an object still has, such as a monitor or a network policy.
func (l *Loaded) findNamesInUse(workload object.Ref, origin string, lost map[string]int64) {
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		at := slices.IndexFunc(l.Documents, func(document object.Document) bool {
			ref := object.RefOf(document.Object)
			return !ref.IsWorkload() && !ref.Is(object.Service, object.CRD) && namesPort(document.Object.Object["spec"], name, ref.Kind != "ServiceMonitor")
		})
		if at >= 0 {
			l.Repeats = append(l.Repeats, Repeat{Object: workload, Origin: origin, Path: "ports", Loses: true,
				Message: fmt.Sprintf("port %d can keep only one of its names, and %s uses another", lost[name], object.RefOf(l.Documents[at].Object))})
		}
	}
}

// namesPort looks for a pod's port by its name. Without ofPods, a field called port is a Service's.
func namesPort(value any, name string, ofPods bool) bool {
	items, _ := value.([]any)
	fields, _ := value.(map[string]any)
	return fields["targetPort"] == name || (ofPods && fields["port"] == name) ||
		slices.ContainsFunc(slices.AppendSeq(slices.Clone(items), maps.Values(fields)), func(part any) bool { return namesPort(part, name, ofPods) })
}
