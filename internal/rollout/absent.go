package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/state"
)

// explainAbsence tells an uninstall that found no release what may have been meant: what is left of it, or another.
func (i *Installer) explainAbsence(ctx context.Context, request UninstallRequest, records map[string]*state.Record) check.Finding {
	name, namespace := request.Release.Name, request.StateNamespace
	absence := fmt.Sprintf("namespace %s has no release %s", namespace, name)
	if request.Options.Purge {
		left, complete := i.leftovers(ctx, request, records)
		if !complete {
			absence += " (not every kind could be searched for what it has left)"
		}
		if len(left) > 0 {
			return check.LeftByUninstall(absence, left)
		}
	}
	finding := check.Finding{
		Code: check.NotInstalled, Severity: check.Warning, Object: state.RecordRef(namespace, name).String(),
		Message: absence + ", nor any other", Fix: "unless it was uninstalled before, check --context and --state-namespace",
	}
	installed := slices.DeleteFunc(slices.Collect(maps.Keys(records)), func(other string) bool {
		return !records[other].IsInstalled()
	})
	if nearest := config.Nearest(name, installed); nearest != "" {
		finding.Message = fmt.Sprintf("%s; the nearest name is %q", absence, nearest)
		finding.Fix = "unless it was uninstalled before, check the name with installer status"
	}
	return finding
}

// leftovers finds what a purge would have deleted. The record and the labels are gone, but the field manager stays.
func (i *Installer) leftovers(
	ctx context.Context, request UninstallRequest, records map[string]*state.Record,
) (left []object.Ref, complete bool) {
	apis, err := i.Client.Discover(ctx)
	if err != nil {
		return nil, false
	}
	name := request.Release.Name
	applied := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == object.Manager(name) && entry.Operation == metav1.ManagedFieldsOperationApply
	}
	search := cluster.Search{Matches: func(item *metav1.PartialObjectMetadata) bool {
		return item.Annotations[object.LeftByAnnotation] == name || slices.ContainsFunc(item.ManagedFields, applied)
	}}
	for _, kind := range apis.SortedKinds() {
		// There are very many Events, and no release ships one.
		if resource, _ := apis.Preferred(kind); kind.Kind != "Event" || !object.NewRef(kind, "", "").IsBuiltIn() {
			search.Resources = append(search.Resources, resource)
		}
	}
	written, skipped, err := i.Client.Search(ctx, search)
	used := gather.UsedElsewhere(records, name)
	for _, kind := range apis.SortedKinds() {
		if resource, _ := apis.Preferred(kind); used[object.NewRef(kind, "", "")] != "" {
			used[object.NewRef(object.CRD, "", resource.GroupResource().String())] = used[object.NewRef(kind, "", "")]
		}
	}
	for _, found := range written {
		ref := object.RefOf(found)
		switch {
		case object.ReleaseOf(found) != "", used[ref] != "":
		case safety.IsReserved(ref, request.StateNamespace), safety.IsPinned(found):
		case found.GetDeletionTimestamp() == nil:
			left = append(left, ref)
		}
	}
	slices.SortFunc(left, object.Ref.Compare)
	return left, err == nil && len(skipped)+len(apis.Failed) == 0
}
