package cluster

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// reads runs the requests of one phase of a snapshot.
type reads struct {
	group  *errgroup.Group
	reader *reader
}

// Go starts a read. In a partial snapshot, one that the user may not make becomes a gap.
func (p reads) Go(read func() error) {
	p.group.Go(func() error {
		err := read()
		if !p.reader.passesOver(err) {
			return err
		}
		p.reader.update(func(s *facts.Snapshot) { s.Gaps = append(s.Gaps, err.Error()) })
		return nil
	})
}

func (r *reader) passesOver(err error) bool { return r.Partial && LacksRight(err) }

// readEach reads objects singly, since a role may allow some of a kind and not others.
func (r *reader) readEach(ctx context.Context, resource object.Resource, refs []object.Ref) error {
	for _, ref := range refs {
		live, err := r.Get(ctx, resource, ref)
		if r.keep(live); r.passesOver(err) {
			r.update(func(s *facts.Snapshot) { s.Forbidden[ref] = true })
		} else if err != nil {
			return err
		}
	}
	return nil
}

// noteUnlisted marks the release's objects of a kind whose list the user may not read.
func (r *reader) noteUnlisted(err error, isOfKind func(object.Ref) bool) {
	if !r.passesOver(err) {
		return
	}
	refs := object.SortedRefs(r.Inventory)
	for _, d := range r.Desired {
		refs = append(refs, d.Ref)
	}
	r.update(func(s *facts.Snapshot) {
		for _, ref := range refs {
			if isOfKind(ref) && s.Live[ref] == nil {
				s.Forbidden[ref] = true
			}
		}
	})
}

// assumeNamespaces takes all that the release uses to exist, if they cannot be listed.
func (r *reader) assumeNamespaces(err error) {
	if !r.passesOver(err) {
		return
	}
	r.noteUnlisted(err, func(ref object.Ref) bool { return ref.Is(object.Namespace) })
	r.update(func(s *facts.Snapshot) {
		for _, name := range append(facts.Namespaces(r.Desired), r.StateNamespace) {
			s.Namespaces[name] = labels.Set{corev1.LabelMetadataName: name}
		}
	})
}

// settleGaps keeps as forbidden only what may exist. Nothing does in a namespace that is absent.
func (r *reader) settleGaps() {
	s := &r.snapshot
	for ref := range s.Forbidden {
		_, exists := s.Namespaces[ref.Namespace]
		if ref.Namespace != "" && !exists && s.Live[object.NewRef(object.Namespace, "", ref.Namespace)] == nil {
			delete(s.Forbidden, ref)
		}
	}
	slices.Sort(s.Gaps)
	s.Gaps = slices.Compact(s.Gaps)
}
