package check

import (
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// Upgrade finds the generated values that a chart's upgrade loses. There are two ways to see one go:
// its text is known and leaves its object, or an install would draw a key that the upgrade fills otherwise.
type Upgrade struct {
	in facts.Input
	// known are the values that the release has kept.
	known generated.Drawn
	// fields are those that the upgrade draws itself.
	fields generated.Fields
	// written are the live objects that the upgrade writes again.
	written []facts.Desired
}

// NewUpgrade needs an input with a chart.
func NewUpgrade(in facts.Input) Upgrade {
	written := slices.DeleteFunc(slices.Clone(in.Desired), func(d facts.Desired) bool {
		return in.Snapshot.Live[d.Ref] == nil || d.Ref.Is(object.Namespace, object.CRD) || (d.Hook && (!d.Ref.HasKeys() || !object.RunsOn(d.Object, object.OnUpgrade)))
	})
	return Upgrade{in: in, known: generated.DrawnBy(in.Release.Chart), fields: generated.FieldsIn(in.Release.Chart), written: written}
}

// MayDropValues is false if the last revision shows that none is lost. That spares the rendering of a first install.
func (u Upgrade) MayDropValues() bool {
	history := u.in.History
	if len(history.Charts) == 0 {
		return len(u.written) > 0
	}
	mayBeDrawn := func(key object.Key, _ *object.Object) bool {
		return history.Charts[0].KeepsValueIn(key.Object) || !key.IsIn(history.Previous[key.Object])
	}
	return len(u.dropped(u.known, ReplacedValue))+len(u.replaced(ReplacedValue, mayBeDrawn)) > 0
}

// InstallOnlyValues compares the upgrade with a first install of the same chart and values, which has read the values in use.
func (u Upgrade) InstallOnlyValues(first *object.Chart, objects map[object.Ref]*object.Object) Findings {
	drawn, fields := generated.DrawnBy(first), generated.FieldsIn(first)
	return append(u.dropped(drawn, InstallOnlyValue), u.replaced(InstallOnlyValue, func(key object.Key, next *object.Object) bool {
		return first.KeepsValueIn(key.Object) && fields[key.Object.LeafName(key.LeafPath())] &&
			key.Path().In(objects[key.Object]) != key.Path().In(next) && !drawn.Stay(u.in.Snapshot.Live[key.Object], next, key.LeafPath())
	})...)
}

// ReplacedValues is for a chart that does not render as a first install. Without a revision, any key may have been drawn.
func (u Upgrade) ReplacedValues() Findings {
	wasDrawn := func(object.Key) bool { return true }
	if charts := u.in.History.Charts; len(charts) > 0 {
		fields := generated.FieldsIn(&charts[0])
		wasDrawn = func(key object.Key) bool {
			return charts[0].KeepsValueIn(key.Object) && fields[key.Object.LeafName(key.LeafPath())]
		}
	}
	return append(u.dropped(u.known, ReplacedValue), u.replaced(ReplacedValue, func(key object.Key, next *object.Object) bool {
		return wasDrawn(key) && !u.known.Stay(u.in.Snapshot.Live[key.Object], next, key.LeafPath())
	})...)
}

type leafFinding func(ref object.Ref, path string) Finding

// dropped has a finding for each of the values that leaves its object.
func (u Upgrade) dropped(drawn generated.Drawn, finding leafFinding) (findings Findings) {
	for _, d := range u.written {
		if drawn.ShowsIn(d.Ref) {
			for _, path := range drawn.Dropped(u.in.Snapshot.Live[d.Ref], u.in.AfterRun(d)) {
				findings = append(findings, finding(d.Ref, path))
			}
		}
	}
	return findings
}

// replaced has a finding for each key that passes the test, of those that the upgrade removes or overwrites and does not draw.
func (u Upgrade) replaced(finding leafFinding, test func(key object.Key, next *object.Object) bool) (findings Findings) {
	for _, d := range u.written {
		keys := slices.DeleteFunc(object.KeysOf(u.in.Snapshot.Live[d.Ref]), func(key object.Key) bool {
			return key.Value == "" || key.IsIn(d.Object) || u.fields[d.Ref.LeafName(key.LeafPath())]
		})
		if len(keys) == 0 {
			continue
		}
		next := u.in.AfterRun(d)
		for _, key := range keys {
			if !key.IsIn(next) && test(key, next) {
				findings = append(findings, finding(d.Ref, key.LeafPath()))
			}
		}
	}
	return findings
}
