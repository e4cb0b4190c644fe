package sequences

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

// A step is one thing that a user does. It must make sense in any world, if need be by doing nothing,
// because shrinking leaves out the steps before it.
type step func(*world)

// sequences draws without a cluster, so a seed stands for the same steps with every installer.
var sequences = rapid.Custom(func(t *rapid.T) []step {
	m := &machine{values: defaultValues()}
	m.begin(t)
	t.Repeat(m.actions())
	// Only a command can break a promise.
	m.apply(t)
	return m.steps
})

// machine is what the draws know of the steps so far.
type machine struct {
	steps []step
	// values are those of the latest apply.
	values values
	// chart holds for a whole sequence.
	chart   bool
	applies int
	lastOwn ref
}

func (m *machine) actions() map[string]func(*rapid.T) {
	actions := map[string]func(*rapid.T){}
	for name, action := range map[string]struct {
		weight int
		draw   func(*rapid.T)
	}{
		"apply":      {5, m.apply},
		"drift":      {1, func(*rapid.T) { m.add(changeImageByHand) }},
		"platform":   {2, func(*rapid.T) { m.add(addAsPlatform) }},
		"edit":       {3, m.edit},
		"mark":       {2, m.mark},
		"own object": {3, m.ownObject},
		"rollback":   {2, m.rollback},
		"state":      {2, m.damageState},
		"take-over":  {1, m.takeOver},
		"uninstall":  {1, m.uninstall},
	} {
		for n := range action.weight {
			// The number comes first because rapid favours the first names.
			actions[fmt.Sprint(n, " ", name)] = action.draw
		}
	}
	return actions
}

func (m *machine) add(steps ...step) { m.steps = append(m.steps, steps...) }

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// chance is true about once in n times. It is made of coin flips, since rapid's numbers favour the ends of their range.
func chance(t *rapid.T, label string, n int) bool {
	number := 0
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 7, 7).Draw(t, label) {
		if number *= 2; bit {
			number++
		}
	}
	return number%n == 0
}

// begin installs the release, with the installer or with another tool, and puts it to use.
func (m *machine) begin(t *rapid.T) {
	if m.chart = !chance(t, "manifest", 3); m.chart {
		m.add(useForm(chartWithValues))
		m.choosePrintings(t)
		m.changeAccounts(t)
	}
	for _, s := range settings {
		if chance(t, s.name, 3) {
			m.change(t, s)
		}
	}
	if chance(t, "another tool", 3) {
		m.takeOver(t)
	} else {
		m.run(t, "apply")
	}
	// Even a short sequence should have something to lose.
	for _, use := range []func(*rapid.T){m.ownObject, m.edit} {
		if chance(t, "in use", 2) {
			use(t)
		}
	}
}

func (m *machine) change(t *rapid.T, s setting) {
	others := slices.DeleteFunc(slices.Clone(s.choices), func(choice string) bool { return choice == m.values[s.name] })
	m.values[s.name] = pick(t, s.name, others...)
	m.add(set(s.name, m.values[s.name]))
}

func (m *machine) apply(t *rapid.T) {
	for _, s := range settings {
		if chance(t, s.name, s.changesOnceIn) {
			m.change(t, s)
		}
	}
	if m.chart {
		m.changeAccounts(t)
	}
	if m.chart && chance(t, "regenerate", 5) {
		m.regenerate(t)
	}
	if m.chart && chance(t, "another chart", 5) {
		m.add(useForm(pick(t, "form", chartWritten, chartWithValues)))
	}
	if chance(t, "invalid", 10) {
		m.add(makeInvalid)
	}
	if chance(t, "adopt", 6) {
		m.add(withFlag("--adopt"))
	}
	m.strategy(t)
	m.namespace(t, 8)
	m.run(t, "apply")
}

func (m *machine) rollback(t *rapid.T) {
	// There must be something to go back to.
	if m.applies < 2 {
		m.apply(t)
	}
	if chance(t, "numbered", 3) {
		m.add(withFlag(pick(t, "revision", "1", "2", "3")))
	}
	m.strategy(t)
	m.namespace(t, 8)
	m.run(t, "rollback")
}

func (m *machine) uninstall(t *rapid.T) {
	m.namespace(t, 2)
	m.run(t, "uninstall")
}

func (m *machine) strategy(t *rapid.T) {
	if chance(t, "replace", 4) {
		m.add(withFlag("--strategy=replace"))
	}
}

func (m *machine) namespace(t *rapid.T, onceIn int) {
	// A release that began elsewhere would refuse most of the later commands.
	if m.applies > 0 && chance(t, "another namespace", onceIn) {
		m.add(inNamespace(pick(t, "namespace", otherNamespace, "")))
	}
}

// run adds a command, which may be disturbed. One that is killed is mostly run again.
func (m *machine) run(t *rapid.T, verb string) {
	if verb == "apply" {
		m.applies++
	}
	m.add(inFormat(pick(t, "format", "text", "markdown", "json")))
	if chance(t, "edit meanwhile", 5) {
		moment := pick(t, "moment", duringHook, beforeItsWrite, moment(rapid.IntRange(1, 10).Draw(t, "write")))
		m.add(editAt(moment, drawKey(t)))
	}
	if !chance(t, "kill", 6) {
		m.add(run(verb))
		return
	}
	m.add(killAfter(rapid.IntRange(1, 16).Draw(t, "write")), run(verb))
	if !chance(t, "given up", 3) {
		m.add(runAgain)
	}
}

func drawKey(t *rapid.T) key {
	return pick(t, "key",
		key{config, "colour"}, key{secret, "password"}, key{config, "size"}, key{secret, "colour"},
		key{config, "added"}, key{secret, "added"}, key{hookConfig, "colour"}, key{annsSecret, "password"})
}

func (m *machine) edit(t *rapid.T) { m.add(edit(drawKey(t))) }

func (m *machine) mark(t *rapid.T) {
	target := pick(t, "object", web, service, config, secret, database, hookConfig, shippedWidget, m.lastOwn)
	m.add(markByHand(target, pick(t, "mark", marks...)))
}

// ownObject adds an object that is not the release's. Its owner may be one of the release's, or the last such object.
func (m *machine) ownObject(t *rapid.T) {
	o := ownObject{ref: ref{pick(t, "kind", claimKind, configMapKind, widgetKind), fmt.Sprint("own-", len(m.steps))}}
	o.owner = pick(t, "owner", web, web, database, m.lastOwn, ref{}, config, secret, service, shippedWidget, job)
	o.controlled = o.owner != ref{} && chance(t, "made by a controller", 5)
	m.lastOwn = o.ref
	m.add(o.create)
}

func (m *machine) takeOver(t *rapid.T) {
	m.add(installWith(pick(t, "tool", kubectl, helm)))
}

func (m *machine) damageState(t *rapid.T) {
	if rapid.Bool().Draw(t, "lost") {
		m.add(loseState)
		return
	}
	m.add(restoreState(rapid.IntRange(1, 3).Draw(t, "age")))
}
