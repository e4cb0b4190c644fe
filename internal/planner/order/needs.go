package order

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
)

// needs says which writes may be refused until another object has gone or changed.
type needs struct {
	// contested are the kinds of which an object leaves or changes, and so may hold what another one needs.
	contested map[schema.GroupKind]bool
	// templates holds, for a kind, the updates from which a controller may make its new schema.
	templates map[schema.GroupKind][]*decide.Target
}

func needsOf(d *decide.Decisions, dropped []Dropped) needs {
	n := needs{contested: map[schema.GroupKind]bool{}, templates: map[schema.GroupKind][]*decide.Target{}}
	for _, old := range dropped {
		if old.Stage == plan.Prune && old.Live != nil {
			n.contested[old.Ref.GroupKind()] = true
		}
	}
	for _, t := range d.Targets {
		kind := t.Ref.GroupKind()
		if t.Ref.Is(object.Service) && t.Changes("spec") {
			n.contested[kind] = true
		}
		if _, known := n.templates[kind]; !known && !t.Ref.IsBuiltIn() && !t.OwnKind && t.Writes() {
			n.templates[kind] = slices.DeleteFunc(slices.Clone(d.Targets), func(other *decide.Target) bool {
				return !other.Writes() || other.Live == nil || !other.Describes(t.Desired)
			})
		}
	}
	return n
}

// IsContested reports whether another object of a target's kind may hold what the target needs, such as a port.
func (o *Order) IsContested(t *Target) bool { return o.needs.contested[t.Ref.GroupKind()] }

// SchemaMayChange reports whether a controller may give a target's kind another schema during the run.
func (o *Order) SchemaMayChange(t *Target) bool { return len(o.needs.templates[t.Ref.GroupKind()]) > 0 }

// sort moves a delete or a write ahead of a write that cannot work without it.
func (n needs) sort(d *decide.Decisions, before places, dropped []Dropped) (places, []Dropped) {
	s := sorter{decisions: d, places: maps.Clone(before), dropped: slices.Clone(dropped), after: map[object.Ref][]object.Ref{}}
	for _, t := range d.Targets {
		if !t.Writes() || !slices.Contains(plan.MovableStages, s.places[t.Ref].Stage) {
			continue
		}
		s.afterDroppedPods(t)
		refusal := d.Snapshot.RefusalOf(t.Ref)
		if refusal == nil {
			continue
		}
		s.afterDropped(t, refusal)
		for _, other := range d.Targets {
			// Its own write may free what the target needs.
			if other != t && other.Ref.GroupKind() == t.Ref.GroupKind() && other.Writes() && holds(other.Live, t, refusal) {
				s.afterWrite(t.Ref, other.Ref)
			}
		}
		for _, template := range n.templates[t.Ref.GroupKind()] {
			if d.Snapshot.RefusalOf(template.Ref) == nil {
				s.afterWrite(t.Ref, template.Ref)
			}
		}
	}
	for _, t := range d.Targets {
		turn := s.turnOf(t.Ref, nil)
		s.change(t.Ref, func(place *Place) { place.Turn = turn })
	}
	return s.places, s.dropped
}

// sorter holds the copies that sort works on.
type sorter struct {
	decisions *decide.Decisions
	places    places
	dropped   []Dropped
	// after holds the writes that free or define what each one needs.
	after map[object.Ref][]object.Ref
}

func (s sorter) change(ref object.Ref, edit func(*Place)) {
	place := s.places[ref]
	edit(&place)
	s.places[ref] = place
}

func (s sorter) afterWrite(ref, other object.Ref) {
	s.after[ref] = append(s.after[ref], other)
	s.change(ref, func(place *Place) {
		place.Follows = true
		if later := s.places[other].Stage; place.Stage.Before(later) && slices.Contains(plan.MovableStages, later) {
			place.Stage = later
		}
	})
}

func (s sorter) deleteBefore(dropped *Dropped, ref object.Ref) {
	if stage := s.places[ref].Stage; stage.Before(dropped.Stage) {
		dropped.Stage, dropped.Note = stage, dropped.Note+fmt.Sprintf("; %s needs what it holds", ref)
	}
}

func (s sorter) afterDropped(t *decide.Target, refusal *plan.Refusal) {
	// A quota that the run changes may have the room.
	lacksRoom := refusal.OverQuota && !changesQuota(s.decisions, t.Ref.Namespace)
	for n := range s.dropped {
		dropped := &s.dropped[n]
		if dropped.Ref.GroupKind() != t.Ref.GroupKind() {
			continue
		}
		inTheWay := holds(dropped.Live, t, refusal)
		makesRoom := lacksRoom && dropped.Ref.Namespace == t.Ref.Namespace && s.places[t.Ref].Stage.Before(dropped.Stage)
		switch {
		case dropped.Action == plan.Delete && (inTheWay || makesRoom):
			s.deleteBefore(dropped, t.Ref)
			s.change(t.Ref, func(place *Place) { place.Follows = true })
			lacksRoom = false
		case dropped.Action == plan.Leave && inTheWay && dropped.Heir == "":
			s.change(t.Ref, func(place *Place) {
				place.Deadlock = fmt.Sprintf("it needs what %s holds, which is %s", dropped.Ref, dropped.Reason)
			})
		}
	}
}

// afterDroppedPods covers what only the scheduler or the kubelet would refuse: a node's port, or a volume.
// A webhook's old server is left until a new pod is Ready.
func (s sorter) afterDroppedPods(t *decide.Target) {
	if !t.Ref.IsWorkload() || !t.GetsNewPods() {
		return
	}
	for n, dropped := range s.dropped {
		if !dropped.DeletesController() || dropped.Stage != plan.Prune {
			continue
		}
		held := exclusiveTo(s.decisions, dropped.Live)
		if slices.ContainsFunc(exclusiveTo(s.decisions, t.Object), func(need string) bool { return slices.Contains(held, need) }) {
			s.deleteBefore(&s.dropped[n], t.Ref)
		}
	}
}

// turnOf counts the writes that must precede one, one after the other. Waiting are those that come after it.
func (s sorter) turnOf(ref object.Ref, waiting []object.Ref) (turn int) {
	for _, other := range s.after[ref] {
		if !slices.Contains(waiting, other) {
			turn = max(turn, 1+cmp.Or(s.places[other].Turn, s.turnOf(other, append(waiting, ref))))
			continue
		}
		s.change(ref, func(place *Place) {
			place.Deadlock = fmt.Sprintf("it and %s each need what the other holds, so one must move to a free value first", other)
		})
	}
	return turn
}
