package safety

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
)

// These rules look at what the object itself holds.

func holdsData(_ *evaluation, d Deletion) Answer {
	switch {
	case d.Purpose == Recreate && IsUnusedClaim(d.Live), d.Orphans:
	case d.ref().HoldsUserData():
		return no(Data, "it may hold user data")
	case object.String(d.object().Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
		return no(Data, "deleting it would delete its volumes")
	}
	return Answer{}
}

// IsUnusedClaim reports whether a live object, which may be nil, is a claim that has never had a volume.
func IsUnusedClaim(live *object.Object) bool {
	return live != nil && object.KindOf(live) == object.VolumeClaim &&
		object.String(live.Object, "status", "phase") == string(corev1.ClaimPending) && object.String(live.Object, "spec", "volumeName") == ""
}

func holdsAddress(_ *evaluation, d Deletion) Answer {
	if d.ref().Is(object.Service) && object.String(d.Live.Object, "spec", "type") == string(corev1.ServiceTypeLoadBalancer) {
		return no(Data, "it would lose its address")
	}
	return Answer{}
}

func finalized(_ *evaluation, d Deletion) Answer {
	if d.Live != nil && !d.ref().IsWorkload() && object.IsFinalized(d.Live) {
		return no(Data, "its controller may delete data along with it, or be gone by then")
	}
	return Answer{}
}

// holdsUsersFields is for custom resources, of which nothing is known but that people keep data in them.
func holdsUsersFields(q *evaluation, d Deletion) Answer {
	if d.ref().IsBuiltIn() {
		return Answer{}
	} else if len(d.Live.GetFinalizers()) > 0 {
		return no(Data, "its controller may delete data along with it")
	}
	for _, path := range object.Extras(d.Live, d.Shipped) {
		if othersOwn(d.Live, path, d.Ours) {
			return no(Data, "someone else has set %s", path)
		}
	}
	return shared(q, d)
}

// filledIn is for Secrets that got their values in the cluster, and for the account that such a token would go with.
func filledIn(q *evaluation, d Deletion) Answer {
	switch ref := d.ref(); {
	case ref.Is(object.Secret):
		for _, key := range object.KeysOf(d.Live) {
			if key.Value != "" && object.String(d.Shipped.Object, key.Field, key.Key) == "" {
				return no(Data, "it holds values that the release does not ship")
			}
		}
	case ref.Is(object.ServiceAccount):
		for other, shipped := range q.Shipped {
			if other.Is(object.Secret) && other.Namespace == ref.Namespace && shipped.GetAnnotations()[corev1.ServiceAccountNameKey] == ref.Name {
				return no(Data, "Kubernetes would delete its token with it")
			}
		}
	}
	return Answer{}
}

func edited(q *evaluation, d Deletion) Answer {
	for _, key := range object.KeysOf(d.Live) {
		if answer := MayOverwrite(Overwrite{Live: d.Live, Key: key, Previous: q.Previous[d.ref()], Ours: d.Ours}); !answer.Yes() {
			return answer
		}
	}
	return Answer{}
}

// leftByHook is there because charts render a hook for one event only, and count on Helm to leave its object.
func leftByHook(_ *evaluation, d Deletion) Answer {
	if object.IsHook(d.Live) {
		return no(Data, "it is a hook")
	}
	return Answer{}
}

func hookSecret(_ *evaluation, d Deletion) Answer {
	if d.ref().Is(object.Secret) && object.IsHook(d.Live) {
		return no(Data, "it is a hook, and may hold the password of a volume that stays")
	}
	return Answer{}
}

// holdsGenerated is for a value that no source could bring back. A volume, an outside database or another release may need it,
// and the record keeps it only for five revisions.
func holdsGenerated(q *evaluation, d Deletion) Answer {
	if slices.ContainsFunc(q.Charts, func(chart object.Chart) bool { return chart.KeepsValueIn(d.ref()) }) {
		return no(Data, "it holds a generated value, which a later install reads back")
	}
	isUnexplained := func(key object.Key) bool {
		return key.Value != "" && q.isFromARevision(d.Live, key) && !key.IsIn(q.Previous[key.Object]) && !slices.ContainsFunc(q.Tried[key.Object], key.IsIn)
	}
	isSecret, fromHelm := d.ref().Is(object.Secret), q.Inventory[d.ref()].FromHelm
	switch {
	case !slices.ContainsFunc(object.KeysOf(d.Live), isUnexplained):
	case fromHelm && isSecret:
		return no(Data, "Helm has written it, so it may hold a generated value")
	case !fromHelm && (q.IsChart || (isSecret && len(q.Previous) == 0)):
		return no(Data, "its revision is lost, so it may hold a generated value")
	}
	return Answer{}
}

// holdsPassword is for a Secret's value that someone has set, and that a volume which stays may need.
func holdsPassword(q *evaluation, d Deletion) Answer {
	ref := d.ref()
	if !ref.Is(object.Secret) || object.String(d.Live.Object, "type") == string(corev1.SecretTypeServiceAccountToken) {
		return Answer{}
	}
	shipped := q.Previous[ref]
	for _, key := range object.KeysOf(d.Live) {
		// A controller fills a Secret that is shipped empty again.
		managers := object.Owners(d.Live, key.Path())
		isFilledIn := len(managers) > 0 && !slices.ContainsFunc(managers, func(manager string) bool { return !object.IsController(manager) }) &&
			!slices.ContainsFunc(object.KeysOf(shipped), func(own object.Key) bool { return own.Value != "" })
		if key.Value != "" && !isFilledIn && !q.isFromARevision(d.Live, key) {
			return no(Data, "someone has set %s", key)
		}
	}
	return Answer{}
}

// holdsUnstoredKeys is for values that no rollback could bring back.
func holdsUnstoredKeys(q *evaluation, d Deletion) Answer {
	// Kubernetes makes a token again, and one that is left would stay valid.
	if object.String(d.Live.Object, "type") == string(corev1.SecretTypeServiceAccountToken) {
		return Answer{}
	}
	keys := q.UnstoredKeys(d.Live)
	switch len(keys) {
	case 0:
		return Answer{}
	case 1:
		return no(Data, "it holds data that no revision has: %s", keys[0])
	}
	return no(Data, "it holds data that no revision has: %s and %d more", keys[0], len(keys)-1)
}

// UnstoredKeys returns the keys of a ConfigMap or Secret whose values come from no revision.
func (f Facts) UnstoredKeys(live *object.Object) []object.Key {
	return slices.DeleteFunc(object.KeysOf(live), func(key object.Key) bool { return key.Value == "" || f.isFromARevision(live, key) })
}

func (f Facts) isFromARevision(live *object.Object, key object.Key) bool {
	entry := f.Inventory[key.Object]
	if previous := f.Previous[key.Object]; previous != nil && (key.IsIn(previous) || strings.HasPrefix(entry.Digest, object.Digest(previous))) {
		return key.IsIn(previous)
	}
	// A revision that failed wrote the object last, so only the owners can tell.
	managers := object.Owners(live, key.Path())
	isOther := func(manager string) bool {
		return !strings.HasPrefix(manager, object.ManagerPrefix) && (!entry.FromHelm || !object.IsInstallTool(manager))
	}
	return len(managers) > 0 && !slices.ContainsFunc(managers, isOther) && !slices.Contains(f.Carried, key)
}

func othersOwn(live *object.Object, path object.FieldPath, ours []string) bool {
	return slices.ContainsFunc(object.Holders(live, path), func(manager string) bool { return !slices.Contains(ours, manager) })
}
