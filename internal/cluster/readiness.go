package cluster

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"

	"github.com/staged-installer/installer/internal/object"
)

// HasReadiness reports whether an object of this kind can exist and not be ready.
func HasReadiness(ref object.Ref) bool {
	return !ref.IsBuiltIn() || (ref.IsWorkload() && !ref.Is(object.CronJob)) || ref.Is(object.CRD, object.APIService, object.VolumeClaim)
}

// NotReady says what an object is waiting for, or returns "". The object may be nil.
func NotReady(o *object.Object) string {
	if o == nil {
		return "does not exist"
	}
	switch object.KindOf(o) {
	case object.Job:
		// kstatus calls a running Job ready.
		if object.Condition(o, "Complete") != nil || object.Bool(o.Object, "spec", "suspend") {
			return ""
		}
		return fmt.Sprintf("not complete: %d running, %d failed", object.Int(o.Object, 0, "status", "active"), object.Int(o.Object, 0, "status", "failed"))
	case object.APIService:
		return lacksCondition(o, "Available")
	case object.CRD:
		// A CRD that is served may still have a short name that was refused, as Tekton v1.9's do.
		if object.Condition(o, "Established") != nil {
			return ""
		}
		return cmp.Or(lacksCondition(o, "NamesAccepted"), lacksCondition(o, "Established"))
	}
	result, err := status.Compute(o)
	switch {
	case err != nil:
		return "its status cannot be read: " + err.Error()
	case result.Status == status.CurrentStatus:
		return ""
	}
	return cmp.Or(result.Message, string(result.Status))
}

func lacksCondition(o *object.Object, wanted string) string {
	for _, condition := range object.Maps(o.Object, "status", "conditions") {
		if object.String(condition, "type") == wanted {
			if object.String(condition, "status") == "True" {
				return ""
			}
			return "not " + wanted + ": " + object.String(condition, "message")
		}
	}
	return "not " + wanted
}

// Failure says why a Job has failed for good, or returns "".
func Failure(o *object.Object) string {
	if o == nil || object.KindOf(o) != object.Job {
		return ""
	}
	if failed := object.Condition(o, "Failed"); failed != nil {
		return strings.TrimSuffix(object.String(failed, "reason")+": "+object.String(failed, "message"), ": ")
	}
	return ""
}
