package safety

import (
	"slices"
	"strconv"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Scaling is a question: may a live StatefulSet be written, given that Kubernetes may delete the claims of the pods that it lets go?
type Scaling struct {
	Live, Sent *object.Object
	// Ours are the field managers whose fields go if they are not sent.
	Ours []string
}

// MayScale says no if a marked claim would go. The release has asked for the loss of any other, with whenScaled: Delete.
func (j *Judge) MayScale(s Scaling) Answer {
	start, size := []string{"spec", "ordinals", "start"}, []string{"spec", "replicas"}
	policy := []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"}
	after := ordinals{object.Int(s.decider(start), 0, start...), object.Int(s.decider(size), 1, size...)}
	before := ordinals{object.Int(s.Live.Object, 0, start...), object.Int(s.Live.Object, 1, size...)}
	if object.String(s.decider(policy), policy...) != "Delete" || after.covers(before) {
		return Answer{}
	}
	q, claims := &evaluation{Judge: j}, Lookup{object.VolumeClaim, s.Live.GetNamespace()}
	if q.rely(claims); q.unread != "" {
		return Answer{Cause: Unread, Why: q.unread, Needs: q.needs}
	}
	for _, claim := range j.Lists[claims].Objects {
		if n, isItsOwn := ordinalOf(claim, s.Live); isItsOwn && before.has(n) && !after.has(n) && MarkOf(claim) != "" {
			return no(Scaled, "Kubernetes would then delete %s, which is marked %s", object.RefOf(claim), MarkOf(claim))
		}
	}
	return Answer{}
}

// decider returns the fields that tell what a path holds after the write.
func (s Scaling) decider(path []string) map[string]any {
	field := object.FieldPath{}.Field(path...)
	isDropped := slices.ContainsFunc(object.Holders(s.Live, field), func(manager string) bool { return slices.Contains(s.Ours, manager) }) &&
		!othersOwn(s.Live, field, s.Ours)
	if isDropped || object.Value(s.Sent.Object, path...) != nil {
		return s.Sent.Object
	}
	return s.Live.Object
}

// ordinals are the numbers of a StatefulSet's pods.
type ordinals struct{ start, size int64 }

func (o ordinals) has(n int64) bool { return n >= o.start && n < o.start+o.size }

func (o ordinals) covers(other ordinals) bool {
	return other.size == 0 || (o.has(other.start) && o.has(other.start+other.size-1))
}

// ordinalOf returns the number of the pod for which a StatefulSet has made a claim.
func ordinalOf(claim, set *object.Object) (int64, bool) {
	for _, template := range object.Maps(set.Object, "spec", "volumeClaimTemplates") {
		digits, matches := strings.CutPrefix(claim.GetName(), object.String(template, "metadata", "name")+"-"+set.GetName()+"-")
		if n, err := strconv.ParseInt(digits, 10, 64); matches && err == nil {
			return n, true
		}
	}
	return 0, false
}
