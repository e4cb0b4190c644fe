package decide

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// Rollouts says how the servers get new pods.
type Rollouts struct {
	Servers []plan.Server
	// Workloads has an entry for each workload behind a server.
	Workloads map[object.Ref]Rollout
}

// Rollout is what happens to the pods of one workload.
type Rollout struct {
	// Rolls means that other pods run after the workload's write, or after a rollout that a killed run began.
	Rolls bool
	// Certificate identifies a new certificate for whose sake alone the pods must roll, or is "".
	Certificate string
	// ScaleTo is the size for a workload that is at zero, or 0.
	ScaleTo int64
}

// IsChanging reports whether other pods will answer a webhook at the end of the run.
func (r Rollouts) IsChanging(hook webhook.Webhook) bool {
	service, _ := hook.Service()
	server := plan.FindServer(r.Servers, service)
	return server != nil && server.Changing
}

// retired returns the workloads that go while the release's servers stay up. A teardown takes them down instead.
func retired(removals Removals, tearsDown bool) (workloads []*object.Object) {
	for _, dropped := range removals.Dropped {
		if dropped.deletesWorkload() && !tearsDown {
			workloads = append(workloads, dropped.Live)
		}
	}
	return workloads
}

func rolloutsOf(f *facts.Facts, targets []*Target, retired []*object.Object) Rollouts {
	r := Rollouts{Workloads: map[object.Ref]Rollout{}}
	for _, known := range f.Servers {
		live := f.Snapshot.Live[known.Service]
		server := plan.Server{Service: known.Service, Workloads: known.Workloads, OldSelector: object.SelectorOf(live)}
		for _, old := range retired {
			// The API server keeps calling an old pod for as long as it runs.
			if len(known.Workloads) > 0 && (object.Selects(live, old) || object.Selects(f.Final(known.Service), old)) {
				server.Retired, server.Changing = append(server.Retired, object.RefOf(old)), true
			}
		}
		for _, ref := range known.Workloads {
			t := facts.Find(f, targets, ref)
			r.Workloads[ref] = Rollout{Rolls: rollsPods(f, t), ScaleTo: sizeFromZero(t)}
			server.Changing = server.Changing || r.Workloads[ref].Rolls
		}
		r.Servers = append(r.Servers, server)
	}
	return r
}

func rollsPods(f *facts.Facts, t *Target) bool {
	return t.GetsNewPods() || health.RollingOut(t.Live) || health.AnyPod(object.PodsOf(f.Snapshot.Pods, t.Ref), health.PodStopping)
}

// sizeFromZero covers a server at zero whose size the write, if any, leaves alone. For any other it is 0.
func sizeFromZero(t *Target) int64 {
	if t.StartsAnew() || !t.MayRestart() || object.Int(t.Live.Object, 1, "spec", "replicas") > 0 {
		return 0
	}
	replicas := object.Int(t.Object.Object, 1, "spec", "replicas")
	switch {
	case replicas == 0, t.Writes() && object.Int(t.Write.Send.Object, 0, "spec", "replicas") > 0:
		return 0
	case t.Autoscaler != nil:
		return max(replicas, int64(object.NewHPA(t.Autoscaler).MinReplicas))
	}
	return replicas
}

// LosesServer reports whether the run deletes what serves a webhook before the successor is up.
func (d *Decisions) LosesServer(hook webhook.Webhook) bool {
	return d.Teardown.Happens || slices.ContainsFunc(d.WorkloadsOf(hook), func(ref object.Ref) bool {
		t := d.Target(ref)
		return t.Action == plan.Recreate || (t.Changes("spec.template") && object.String(t.Object.Object, "spec", "strategy", "type") == "Recreate")
	})
}

// WhyPodsRoll says why the run makes a workload's controller replace its pods, or returns "".
func (d *Decisions) WhyPodsRoll(t *Target) string {
	switch {
	case d.Rollouts.Workloads[t.Ref].Certificate != "":
		return "onto the new certificate"
	case t.Ref.KeepsPodsRunning() && t.Updates() && t.Changes("spec.template"):
		return "its pod template changes"
	}
	return ""
}
