package apply

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// deferrals are the writes that wait for the new webhook, because the old one denied them.
type deferrals struct {
	mu      sync.Mutex
	steps   []plan.Step
	denials []error
}

// deferIfPlanned reports whether a write was denied by a webhook whose server the run changes.
func (e *Executor) deferIfPlanned(step plan.Step, err error) bool {
	denier := webhook.DeniedBy(err)
	planned := slices.ContainsFunc(e.plan.When(plan.OldWebhookDenies), func(contingency plan.Step) bool {
		hook := contingency.Gate.Webhook
		// Without its own workload, the new webhook would never come.
		return hook.Name == denier && !slices.Contains(e.serverOf(hook).Workloads, step.Object)
	})
	if !planned || !step.Write.Deferrable {
		return false
	}
	e.deferrals.add(step, err)
	e.Progress.Notice("%s is deferred until only new pods answer: %v", step.Object, err)
	return true
}

func (e *Executor) writeDeferred(ctx context.Context) error {
	return e.runWaves(ctx, e.deferrals.take())
}

func (d *deferrals) add(step plan.Step, denial error) {
	write := *step.Write
	write.Deferrable, step.Write = false, &write
	d.mu.Lock()
	defer d.mu.Unlock()
	d.steps, d.denials = append(d.steps, step), append(d.denials, denial)
}

func (d *deferrals) has(ref object.Ref) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, deferred := stepOn(d.steps, ref)
	return deferred
}

func (d *deferrals) take() (steps []plan.Step) {
	d.mu.Lock()
	defer d.mu.Unlock()
	steps, d.steps, d.denials = d.steps, nil, nil
	return steps
}

// explain adds to a timeout the writes that are still held back, since the new pods may need them.
func (d *deferrals) explain(err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.steps) == 0 || !isTimeout(err) {
		return err
	}
	var lines []string
	for i, step := range d.steps {
		lines = append(lines, fmt.Sprintf("%s was held back for the new webhook, because the old one refused it: %v",
			step.Object, d.denials[i]))
	}
	return explained(err, append(lines, "if the new pods cannot start without that, upgrade with --strategy replace")...)
}
