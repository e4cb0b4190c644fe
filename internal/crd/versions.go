// Package crd works out what the change of a CRD does to its objects. It is pure.
package crd

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Update is the step from a live CRD to a shipped one.
type Update struct {
	Live, Shipped *object.Object
	// Sent is what the run writes, or else Shipped.
	Sent *object.Object
	// Changes is false if the run leaves the CRD alone.
	Changes bool
	// OthersSetConversion means that a controller owns the live conversion strategy, so that a write leaves it.
	OthersSetConversion bool
}

// Unchanged returns the update of a live CRD that the run leaves alone.
func Unchanged(live *object.Object) Update { return Update{Live: live, Shipped: live, Sent: live} }

// DroppedVersions returns the versions in which objects may be stored, and that the shipped CRD lacks.
func (u Update) DroppedVersions() []string {
	return slices.DeleteFunc(object.Strings(u.Live.Object, "status", "storedVersions"), func(version string) bool {
		return object.Named(u.Shipped.Object, version, "spec", "versions") != nil
	})
}

// MigrationVersion returns the version to rewrite objects in. The running conversion webhook does
// that work, so a version that the live CRD already serves comes first.
func (u Update) MigrationVersion() string {
	for _, resource := range object.DefinedResources(u.Shipped) {
		if slices.Contains(object.DefinedResources(u.Live), resource) {
			return resource.Version
		}
	}
	return object.StorageVersion(u.Shipped)
}

func convertsByWebhook(crd *object.Object) bool {
	return object.String(crd.Object, "spec", "conversion", "strategy") == "Webhook"
}

// willConvertByWebhook also covers a conversion that a controller has added, and that the write leaves alone.
func (u Update) willConvertByWebhook() bool {
	if object.String(u.Shipped.Object, "spec", "conversion", "strategy") != "" {
		return convertsByWebhook(u.Shipped)
	}
	return convertsByWebhook(u.Live) && u.OthersSetConversion
}
