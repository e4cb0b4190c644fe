package compat

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/staged-installer/installer/e2e/binary"
)

// fromFixture runs a test on the state that each released commit left after it had applied v1 and then run the steps.
func fromFixture(t *testing.T, fixture string, steps, test func(*release)) {
	forEachCommit(t, func(t *testing.T, commit string) {
		name, path := fixture+"-"+commit, filepath.Join(fixtures, commit, fixture+".yaml")
		if *record != "" && !t.Run("record", func(t *testing.T) {
			r := newRelease(t, name)
			r.Exits(0, "apply"+binary.V1)
			steps(r)
			r.saveFixture(path)
		}) {
			t.FailNow()
		}
		r := newRelease(t, name)
		r.restoreFixture(path)
		test(r)
	})
}

func TestInstalledRelease(t *testing.T) {
	fromFixture(t, "installed", func(*release) {}, func(r *release) {
		r.wantHistory("1 succeeded current")
		r.WantSettled(binary.V1, binary.AtV1)

		r.Exits(0, "apply"+binary.V2)
		r.WantSettled(binary.V2, binary.AtV2)
		r.Exits(0, "rollback NAME")
		r.WantSettled(binary.V1, binary.AtV1)
		r.wantHistory("1 succeeded", "2 succeeded", "3 succeeded current from 1")
	})
}

func TestUpgradedRelease(t *testing.T) {
	upgrade := func(r *release) {
		r.EditByHand()
		r.Exits(0, "apply"+binary.V2Overrides)
	}
	fromFixture(t, "upgraded", upgrade, func(r *release) {
		r.wantHistory("1 succeeded", "2 succeeded current")
		r.WantSettled(binary.V2Overrides, binary.Overridden)

		r.Exits(0, "rollback NAME")
		r.WantSettled(binary.V1, binary.AtV1Edited)
		r.Exits(0, "rollback NAME 2")
		r.WantSettled(binary.V2Overrides, binary.Overridden)
	})
}

func killMidUpgrade(r *release) {
	r.KillAfter(http.MethodPatch, "/configmaps/only-in-v2", "apply"+binary.V2)
}

func TestKilledUpgradeIsFinished(t *testing.T) {
	fromFixture(t, "killed", killMidUpgrade, func(r *release) {
		r.wantFinishedBy(binary.V2, binary.AtV2)
		r.Exits(0, "rollback NAME")
		r.WantSettled(binary.V1, binary.AtV1)
	})
}

func TestKilledUpgradeIsRolledBack(t *testing.T) {
	fromFixture(t, "abandoned", killMidUpgrade, func(r *release) {
		r.Exits(0, "rollback NAME")
		r.WantSettled(binary.V1, binary.AtV1)
	})
}

func TestWriteUnderAnExemptionIsKept(t *testing.T) {
	fromFixture(t, "exempt", (*release).KillUnderExemption, func(r *release) {
		r.wantFinishedBy(binary.V2, binary.AtV2)
		r.Exits(0, "rollback NAME")
		r.WantSettled(binary.V1, binary.AtV1)
	})
}

func TestWriteUnderAnExemptionIsPutBack(t *testing.T) {
	fromFixture(t, "refused", (*release).KillUnderExemption, func(r *release) {
		r.WantEqual("the colour before", r.Shows().Colour, "green")
		r.RefuseColour("green")
		r.Exits(1, "apply"+binary.V2)
		r.WantEqual("the colour after", r.Shows().Colour, "blue")
		r.WantArmed()
	})
}

func TestHandEditIsCarriedThroughAKilledReplace(t *testing.T) {
	killMidTeardown := func(r *release) {
		r.EditByHand()
		r.KillAfter(http.MethodDelete, "/configmaps/logging", "apply"+binary.V2ByReplace)
	}
	fromFixture(t, "replaced", killMidTeardown, func(r *release) {
		r.WantEqual("the level outside the journal", r.Shows().Level, "")
		r.wantFinishedBy(binary.V2ByReplace, binary.AtV2Edited)
		r.Exits(0, "rollback NAME")
		r.WantSettled(binary.V1, binary.AtV1Edited)
	})
}

// wantFinishedBy checks that a killed upgrade is shown as such, and that the same command finishes it.
func (r *release) wantFinishedBy(input string, want binary.State) {
	r.Helper()
	r.wantHistory("1 succeeded current", "2 running")
	r.WantEqual("the last run", r.Status(3).LastRun.Status, "running")
	r.Exits(0, "apply"+input)
	r.wantHistory("1 succeeded", "2 succeeded current")
	r.WantSettled(input, want)
}

func (r *release) wantHistory(want ...string) {
	r.Helper()
	var history struct {
		Revisions []struct {
			Number, RollbackOf, Objects int
			Status                      string
			Current                     bool
			Sources                     []string
		}
	}
	r.Check(json.Unmarshal([]byte(r.Exits(0, "history NAME -o json")), &history))
	var lines []string
	for _, revision := range history.Revisions {
		line := fmt.Sprint(revision.Number, " ", revision.Status)
		if revision.Current {
			line += " current"
		}
		if revision.RollbackOf != 0 {
			line += fmt.Sprint(" from ", revision.RollbackOf)
		}
		lines = append(lines, line)
		r.WantEqual("objects and sources of "+line, []int{revision.Objects, len(revision.Sources)}, []int{11, 1})
	}
	r.WantEqual("the history", lines, want)
}
