package planner_test

import (
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

func TestSwapThatWasKilledRollsItsPodsOnce(t *testing.T) {
	issued := func(ca string) string {
		return sample(append(mounting,
			"{name: certificate, namespace: sample}", "{name: certificate, namespace: sample}\ndata: {tls.crt: "+selfSigned(t)+"}",
			"  clientConfig:\n", "  clientConfig:\n    caBundle: "+ca+"\n")...)
	}
	roll := func(input scenario) string {
		p, _ := build(applying, input)
		for _, step := range p.Steps(plan.Patch) {
			if step.Object.Is(object.Deployment) {
				return string(step.Patch)
			}
		}
		t.Fatal("no step rolls the pods")
		return ""
	}
	ca := selfSigned(t)
	from, to := issued(selfSigned(t)), issued(ca)
	first := roll(upgrade(t, from, to))

	// Every object is written and the old CA is gone, but the revision is not yet in force.
	killed := upgrade(t, from, to)
	killed.Snapshot, killed.History.Unsettled = upgrade(t, to, to).Snapshot, true
	if again := roll(killed); again != first {
		t.Errorf("the killed run has sent %s, and the next one rolls the pods again with %s", first, again)
	}
	for change, next := range map[string]string{"the next certificate": issued(ca), "a rollback": from} {
		if roll(upgrade(t, to, next)) == first {
			t.Errorf("%s leaves the pods as they are", change)
		}
	}
}
