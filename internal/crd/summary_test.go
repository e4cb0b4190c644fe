package crd

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestCRDSummaryTellsTighterFromLooser(t *testing.T) {
	for _, test := range []struct{ old, next, tightened, changed string }{
		{"{type: string}", "{type: integer}", "[type string → integer]", "[]"},
		{"{enum: [a, b]}", "{enum: [a]}", "[enum [a b] → [a]]", "[]"},
		{"{enum: [a]}", "{enum: [a, b]}", "[]", "[enum [a] → [a b]]"},
		{"{required: [a]}", "{required: [b, a]}", "[requires [b]]", "[]"},
		{"{required: [a, b]}", "{required: [a]}", "[]", "[required [a b] → [a]]"},
		{"{minimum: 1, maximum: 5}", "{minimum: 1.5, maximum: 6}", "[minimum 1 → 1.5]", "[maximum 5 → 6]"},
		{"{pattern: a}", "{maxLength: 3}", "[maxLength none → 3]", "[pattern a → none]"},
		{"{x-kubernetes-preserve-unknown-fields: true}", "{}", "[x-kubernetes-preserve-unknown-fields true → none]", "[]"},
		{"{}", "{x-kubernetes-validations: [{rule: self > 1, message: it must be more than one}], default: 2}", "[x-kubernetes-validations]", "[default none → 2]"},
		{"{description: a}", "{description: b, nullable: false}", "[]", "[]"},
	} {
		var old, next map[string]any
		if yaml.Unmarshal([]byte(test.old), &old) != nil || yaml.Unmarshal([]byte(test.next), &next) != nil {
			t.Fatalf("%v is malformed", test)
		}
		if tightened, changed := compareRules(old, next); fmt.Sprint(tightened) != test.tightened || fmt.Sprint(changed) != test.changed {
			t.Errorf("%s to %s: got %v and %v", test.old, test.next, tightened, changed)
		}
	}
}
