package steps

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
)

func scaleSteps(o *order.Order) (steps []plan.Step) {
	for _, t := range o.Targets {
		if size := o.Rollouts.Workloads[t.Ref].ScaleTo; size > 0 {
			step := stepFor(t, plan.Scale, fmt.Sprintf("it serves a webhook and is at 0 replicas; to %d", size))
			step.Patch, step.Request = mergePatch(size, "spec", "replicas"), new(o.RequestOf(t.Target))
			steps = append(steps, step)
		}
	}
	return steps
}

// serverWaves moves a Service to the new pods and retires the old workloads, once a new pod is Ready.
func serverWaves(o *order.Order, server plan.Server) [][]plan.Step {
	var newPod, switches, finalized, retirements []plan.Step
	if t := o.Target(server.Service); t != nil && t.Stage == plan.Endpoints {
		switches = []plan.Step{writeStep(o, t)}
	}
	for _, dropped := range o.Dropped {
		if slices.Contains(server.Retired, dropped.Ref) {
			retirements = append(retirements, droppedStep(o, dropped))
		} else if dropped.Stage == plan.Endpoints && dropped.NeedsController && len(server.Retired) > 0 {
			finalized = append(finalized, droppedStep(o, dropped))
		}
	}
	if len(switches)+len(retirements) > 0 {
		newPod = []plan.Step{quiet(waitOn(o, plan.NewPodIsReady, server.Service, ""))}
	}
	done := waitOn(o, plan.OnlyNewPods, server.Service, "until new pods are ready endpoints and old pods are gone")
	done.Quiet = !server.Changing && o.Snapshot.Endpoints[server.Service].Ready() > 0
	return [][]plan.Step{newPod, switches, finalized, retirements, {done}}
}
