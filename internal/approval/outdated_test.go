package approval

import (
	"testing"

	"github.com/staged-installer/installer/internal/plan"
)

func TestWhatAStepDoesBeyondTheSavedOne(t *testing.T) {
	const unplanned, content = "the saved plan does not do this", "its content is not what was planned"
	update := func(changes map[string]string) Step { return Step{Action: plan.Update, Content: "a", Changes: changes} }
	for name, test := range map[string]struct {
		saved, now Step
		// fresh is the answer for a run that has not begun, and resumed for one that has.
		fresh, resumed string
	}{
		"the same update":             {update(map[string]string{"x": "1"}), update(map[string]string{"x": "1"}), "", ""},
		"fewer fields":                {update(map[string]string{"x": "1"}), update(nil), "", ""},
		"another field":               {update(nil), update(map[string]string{"x": "1"}), "the saved plan does not change x", "the saved plan does not change x"},
		"a field that was edited":     {update(map[string]string{"x": "1"}), update(map[string]string{"x": "2"}), "x has been changed since", ""},
		"other content":               {update(nil), Step{Action: plan.Update, Content: "b"}, content, ""},
		"an update for an adoption":   {Step{Action: plan.Adopt}, Step{Action: plan.Update}, "", ""},
		"a create for a re-create":    {Step{Action: plan.Recreate, UID: "1"}, Step{Action: plan.Create}, "", ""},
		"an update for a create":      {Step{Action: plan.Create}, Step{Action: plan.Update}, unplanned, ""},
		"a re-create for an update":   {update(nil), Step{Action: plan.Recreate}, unplanned, unplanned},
		"a postponed write":           {Step{Action: plan.Postpone, Content: "a"}, Step{Action: plan.Create, Content: "a"}, "", ""},
		"postponed, with new content": {Step{Action: plan.Postpone, Content: "a"}, Step{Action: plan.Create, Content: "b"}, content, ""},
		"a delete of its successor": {
			Step{Action: plan.Delete, UID: "1"}, Step{Action: plan.Delete, UID: "2"},
			"this is another object than the one that was planned", "this is another object than the one that was planned",
		},
		"a secret that was edited": {
			Step{Action: plan.Update, Secrets: "1"}, Step{Action: plan.Update, Secrets: "2"}, "a secret value that it overwrites has been changed since", "",
		},
	} {
		fresh, resumed := test.now.beyond([]Step{test.saved}, false), test.now.beyond([]Step{test.saved}, true)
		if fresh != test.fresh || resumed != test.resumed {
			t.Errorf("%s: got %q and, resumed, %q", name, fresh, resumed)
		}
		if test.now.beyond(nil, true) != unplanned {
			t.Errorf("%s: it is allowed without a saved step", name)
		}
	}
}

func TestPlanHoldsOnlyForItsCluster(t *testing.T) {
	saved := Save("first", nil, nil)
	if here, elsewhere := saved.CheckCluster("first"), saved.CheckCluster("second"); here != nil || len(elsewhere) != 1 {
		t.Errorf("got %v here, and %v elsewhere", here, elsewhere)
	}
}
