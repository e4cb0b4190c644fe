//go:build linux && upstream

package upstream

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/health"
)

func BenchmarkPlatform(b *testing.B) {
	f := newFigures(b)
	for round := 0; b.Loop(); round++ {
		for _, t := range alternating([]tool{{name: "installer"}, {name: "Helmfile"}}, round) {
			if t.name == "installer" || isChosen(b, t.name) {
				own := &shortLived{TB: b}
				b.Cleanup(own.end)
				measurePlatform(begin(own), f, t.name)
				own.end()
			}
		}
	}
}

// shortLived lets each cold install have a new cluster, which is gone before the next starts.
type shortLived struct {
	testing.TB
	cleanups []func()
}

func (s *shortLived) Cleanup(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

func (s *shortLived) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
}

func measurePlatform(e *kit.Env, f *figures, name string) {
	p := newPlatform(e)
	run, alone := p.apply, []string{"--name", "tasks"}
	if name == "Helmfile" {
		run, alone = p.sync, []string{"--selector", "name=tasks", "--skip-needs"}
	}
	measure := func(work string, do func() time.Duration) {
		f.time(work, tool{name: name, e: e, apply: func(_, _ string) time.Duration { return do() }}, "", "")
	}
	stop, longestChain := e.Repeat(100*time.Millisecond, certificateHurrier(e)), watchPodStarts(e)
	measure("Cold, until it is usable", func() time.Duration {
		took, exited := run(), time.Now()
		f.add("Cold, until the tool exits (s)", name, took.Seconds())
		p.awaitUsable()
		return took + time.Since(exited)
	})
	stop()
	f.add("The longest chain of pod starts (s)", name, longestChain().Seconds())
	measure("Nothing changed", func() time.Duration { return run() })
	p.paint("tasks", "red")
	measure("One value changed", func() time.Duration { return run() })
	kit.Equal(e, "the changed value", e.Field("Task/default/greet", "spec", "description"), "red")
	p.paint("tasks", "green")
	measure("The same, that release alone", func() time.Duration { return run(alone...) })
}

// watchPodStarts adds up, for each namespace, the time in which one of its pods is not yet Ready, or a Job's has not yet ended.
// No release with pods depends on another, so the largest sum is the longest chain.
func watchPodStarts(e *kit.Env) (longest func() time.Duration) {
	ctx, cancel := context.WithCancel(e.Context())
	e.Cleanup(cancel)
	watcher, err := e.Typed.CoreV1().Pods("").Watch(ctx, metav1.ListOptions{ResourceVersion: "0"}) // With none, an idle cache ends the watch.
	e.Check(err)
	spent := map[string]time.Duration{}
	var watching sync.WaitGroup
	watching.Go(func() {
		starting, since := map[string]map[types.UID]bool{}, map[string]time.Time{}
		for event := range watcher.ResultChan() {
			pod, isPod := event.Object.(*corev1.Pod)
			if !isPod {
				continue
			}
			if len(starting[pod.Namespace]) > 0 {
				spent[pod.Namespace] += time.Since(since[pod.Namespace])
			} else {
				starting[pod.Namespace] = map[types.UID]bool{}
			}
			since[pod.Namespace], starting[pod.Namespace][pod.UID] = time.Now(), true
			if health.PodEnded(pod) || (pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && health.PodReady(pod)) {
				delete(starting[pod.Namespace], pod.UID)
			}
		}
	})
	return func() (longest time.Duration) {
		cancel()
		watching.Wait()
		for _, sum := range spent {
			longest = max(longest, sum)
		}
		if longest == 0 {
			e.Fatal("no start of a pod was seen")
		}
		return longest
	}
}
