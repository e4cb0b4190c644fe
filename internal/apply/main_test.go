package apply_test

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

func TestMain(m *testing.M) { os.Exit(apiserver.Main(m)) }

const manager = "staged-installer:demo"

// env runs plans that a test has written by hand, so that no planner stands between it and the executor.
type env struct {
	*apiserver.Env
	plan    plan.Plan
	session apply.Session
	record  *state.Record
	// executor is that of the last run.
	executor  *apply.Executor
	allWrites func() []string

	mu     sync.Mutex
	events []apply.Event
}

func begin(t *testing.T) *env {
	t.Parallel()
	e := &env{Env: apiserver.New(t), record: state.NewRecord("demo")}
	recorded, writes := e.RecordWrites(e.Config)
	client, err := cluster.New(recorded)
	e.Check(err)
	e.plan, e.allWrites = plan.Plan{Release: "demo", Manager: manager}, writes
	e.plan.Scope.APIs, err = client.Discover(t.Context())
	e.Check(err)
	e.plan.Scope.ProbeNamespaces = []string{e.Name}
	e.session = apply.Session{
		Client: client, Recorder: state.NewRecorder(state.NewStore(client, e.Name, manager)), MayWrite: func() error { return nil },
		Progress: apply.NewProgress("demo", func(event apply.Event) {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.events = append(e.events, event)
		}),
	}
	e.session.Keeper = gate.NewKeeper(client, e.session.MayWrite)
	e.session.Recorder.Load(e.record, record.Journal{})
	return e
}

// writes returns the writes so far as "METHOD name", without those to the record.
func (e *env) writes() (writes []string) {
	for _, write := range e.allWrites() {
		if method, target, _ := strings.Cut(write, " "); !strings.Contains(target, "/secrets") {
			writes = append(writes, method+" "+strings.ReplaceAll(path.Base(target), e.Name, "NAME"))
		}
	}
	return writes
}

func (e *env) wantWrites(want ...string) {
	e.Helper()
	if got := e.writes(); !slices.Equal(got, want) {
		e.Errorf("writes: got %q, want %q", got, want)
	}
}

func (e *env) said(text string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.ContainsFunc(e.events, func(event apply.Event) bool { return strings.Contains(event.Text, text) })
}

func (e *env) wantError(err error, texts ...string) {
	e.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), strings.ReplaceAll(text, "NAME", e.Name)) {
			e.Errorf("got %v, want an error with %q", err, text)
		}
	}
}

// stage adds a stage in which each step is a wave of its own.
func (e *env) stage(name plan.StageName, steps ...plan.Step) *plan.Stage {
	for wave := range steps {
		steps[wave].Wave = wave
	}
	e.plan.Stages = append(e.plan.Stages, plan.Stage{Name: name, Steps: steps, MayExempt: name.Before(plan.Webhooks)})
	return &e.plan.Stages[len(e.plan.Stages)-1]
}

func (e *env) when(condition plan.Condition, step plan.Step) {
	e.plan.Contingencies = append(e.plan.Contingencies, plan.Contingency{When: condition, Step: step})
}

// start runs the plan as it comes back from JSON. TimeOut ends the run as its time limit would.
func (e *env) start() (result func() error, timeOut func()) {
	encoded, err := json.Marshal(e.plan)
	e.Check(err)
	var decoded plan.Plan
	e.Check(json.Unmarshal(encoded, &decoded))
	e.executor = apply.New(e.session, &decoded)
	ctx, cancel := context.WithCancelCause(e.Context())
	backstop := time.AfterFunc(2*time.Minute, func() { cancel(nil) })
	ended := make(chan error, 1)
	go func() { ended <- e.executor.Run(ctx) }()
	return func() error {
		defer backstop.Stop()
		return <-ended
	}, func() { cancel(cluster.ErrTimeout) }
}

func (e *env) run() error {
	result, _ := e.start()
	return result()
}

// runUntil lets the run time out once it has reported a text.
func (e *env) runUntil(text string) error {
	result, timeOut := e.start()
	e.Eventually("the run says "+text, func() bool { return e.said(text) })
	timeOut()
	return result()
}

func (e *env) step(action plan.Action, o *object.Object) plan.Step {
	resource, _ := e.plan.Scope.APIs.Find(o.GroupVersionKind())
	return plan.Step{Action: action, Object: object.RefOf(o), Resource: resource}
}

func (e *env) write(action plan.Action, text string) plan.Step {
	o := e.Object(text)
	step := e.step(action, o)
	step.Write, step.Request = &plan.Write{Object: o, Origin: "release.yaml:1"}, new(e.plan.Scope.Request("CREATE", o))
	return step
}

func (e *env) delete(live *object.Object) plan.Step {
	step := e.step(plan.Delete, live)
	step.Deletion, step.Forgets = &plan.Deletion{UID: live.GetUID(), Propagation: metav1.DeletePropagationBackground}, true
	e.record.Inventory[step.Object] = record.Entry{Ref: step.Object}
	return step
}

func (e *env) wait(until plan.Until, o *object.Object) plan.Step {
	step := e.step(plan.Wait, o)
	step.Wait = &plan.Waiting{Until: until, Unlabelled: true}
	return step
}

func react(condition plan.Condition) plan.Step { return plan.Step{Action: plan.React, On: condition} }

func configMap(name, fields string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: ` + name + `}, ` + fields + `}`
}
