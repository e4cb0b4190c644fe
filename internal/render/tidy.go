package render

import (
	"encoding/base64"

	"github.com/staged-installer/installer/internal/object"
)

// tidy brings an object to the one form in which it is stored, compared and sent.
func tidy(o *object.Object) {
	if o.GetUID() != "" {
		stripExport(o)
	}
	object.StripServerFields(o)
	object.Remove(o.Object, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	object.Remove(o.Object, "metadata", "labels", object.ReleaseLabel)
	for _, field := range []string{"labels", "annotations"} {
		if len(object.Map(o.Object, "metadata", field)) == 0 {
			object.Remove(o.Object, "metadata", field)
		}
	}
	// The server tracks no ownership through stringData.
	if object.KindOf(o) == object.Secret {
		for key, value := range object.StringMap(o.Object, "stringData") {
			object.Set(o.Object, base64.StdEncoding.EncodeToString([]byte(value)), "data", key)
		}
		delete(o.Object, "stringData")
	}
	// A name made from the content lets a later run find what a killed run created.
	if prefix := o.GetGenerateName(); o.GetName() == "" {
		const longestPrefix, suffix = 55, 8
		o.SetName(prefix[:min(len(prefix), longestPrefix)] + object.Digest(o)[:suffix])
	}
	o.SetGenerateName("")
}

// stripExport removes what ties the output of kubectl get to the cluster that it came from.
func stripExport(o *object.Object) {
	object.Remove(o.Object, "metadata", "ownerReferences")
	object.Remove(o.Object, "metadata", "annotations", "deployment.kubernetes.io/revision")
	switch object.KindOf(o) {
	case object.Service:
		if object.String(o.Object, "spec", "clusterIP") != "None" {
			object.Remove(o.Object, "spec", "clusterIP")
			object.Remove(o.Object, "spec", "clusterIPs")
		}
	case object.VolumeClaim:
		if o.GetAnnotations()["pv.kubernetes.io/bound-by-controller"] != "" {
			object.Remove(o.Object, "spec", "volumeName")
		}
		for _, annotation := range []string{
			"pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller", "volume.kubernetes.io/selected-node",
		} {
			object.Remove(o.Object, "metadata", "annotations", annotation)
		}
	case object.Job:
		if !object.Bool(o.Object, "spec", "manualSelector") {
			object.Remove(o.Object, "spec", "selector")
			for _, label := range []string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
				object.Remove(o.Object, "metadata", "labels", label)
				object.Remove(o.Object, "spec", "template", "metadata", "labels", label)
			}
		}
	}
}
