package generated

import (
	"math/bits"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// A value that is short, or that is transformed by a function such as lower or sha256sum, cannot be found by its text.
// It is found by runs in which only some calls get their other value.

// traceTransformed gives the holes that are not plain their calls, as far as those show plainly in no other place.
func (s *survey) traceTransformed() error {
	calls := slices.DeleteFunc(slices.Clone(s.calls), func(c *call) bool { return len(c.places()) > 0 })
	var holes []*hole
	for _, f := range s.fields {
		holes = append(holes, slices.DeleteFunc(slices.Clone(f.holes), func(h *hole) bool { return h.plain })...)
	}
	if len(calls) == 0 || len(holes) == 0 {
		return nil
	}
	shared, err := s.traceByNumber(calls, holes)
	if err != nil {
		return err
	}
	calls = slices.DeleteFunc(calls, func(c *call) bool { return len(c.places()) > 0 })
	if err := s.traceByHalves(calls, shared); err != nil {
		return err
	}
	for _, f := range s.fields {
		f.joinHoles()
	}
	return nil
}

// traceByNumber makes two runs for each bit of the calls' numbers. A hole that one call fills changes in just one of each two,
// and so spells that call's number. It returns the holes that several calls fill.
func (s *survey) traceByNumber(calls []*call, holes []*hole) (shared []*hole, err error) {
	// spelled has the bits with which a hole has changed: those that were clear, and those that were set.
	spelled, width := map[*hole][2]int{}, max(bits.Len(uint(len(calls)-1)), 1)
	for bit := range width {
		for side := range 2 {
			var group []*call
			for n, c := range calls {
				if n>>bit&1 == side {
					group = append(group, c)
				}
			}
			changed, err := s.changedBy(group, holes)
			if err != nil {
				return nil, err
			}
			for _, h := range changed {
				sides := spelled[h]
				sides[side] |= 1 << bit
				spelled[h] = sides
			}
		}
	}
	for _, h := range holes {
		if sides := spelled[h]; sides[0]^sides[1] == 1<<width-1 && sides[1] < len(calls) {
			h.fill(calls[sides[1]])
		} else if sides != [2]int{} {
			shared = append(shared, h)
		}
	}
	return shared, nil
}

// traceByHalves finds every call that has a part in one of the holes.
func (s *survey) traceByHalves(calls []*call, holes []*hole) error {
	changed, err := s.changedBy(calls, holes)
	switch {
	case err != nil, len(changed) == 0:
		return err
	case len(calls) == 1:
		for _, h := range changed {
			h.fill(calls[0])
		}
		return nil
	}
	if err := s.traceByHalves(calls[:len(calls)/2], changed); err != nil {
		return err
	}
	return s.traceByHalves(calls[len(calls)/2:], changed)
}

func (s *survey) changedBy(calls []*call, holes []*hole) ([]*hole, error) {
	if len(calls) == 0 || len(holes) == 0 {
		return nil, nil
	}
	changes := map[*call]bool{}
	for _, c := range calls {
		changes[c] = true
	}
	out, _, err := s.replay(func(c *call) object.Generated {
		if changes[c] {
			return c.other
		}
		return c.drawn
	})
	texts := textsIn(out, s.fields)
	return slices.DeleteFunc(slices.Clone(holes), func(h *hole) bool { return texts[h] == h.drawn() }), err
}

func (h *hole) fill(c *call) { h.calls, c.holes = append(h.calls, c), append(c.holes, h) }

// joinHoles makes one of the holes that are parts of one value, as those of a date are.
func (f *field) joinHoles() {
	const widestJoin = 3
	var joined []*hole
	for _, h := range f.holes {
		if n := len(joined) - 1; n >= 0 && !h.plain && !joined[n].plain && slices.Equal(h.calls, joined[n].calls) &&
			len(h.calls) > 0 && h.start-joined[n].end <= widestJoin {
			joined[n].end = h.end
			for _, c := range h.calls {
				c.holes = slices.DeleteFunc(c.holes, func(other *hole) bool { return other == h })
			}
			continue
		}
		h.number, joined = len(joined), append(joined, h)
	}
	f.holes = joined
}
