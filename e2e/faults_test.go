//go:build linux

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// dice picks the requests that go wrong, and counts them.
type dice struct {
	mu     sync.Mutex
	random *rand.Rand
	hits   atomic.Int32
}

// roll returns one of n faults for one request in every, and else -1. The first request always has one.
func (d *dice) roll(every, n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.random.IntN(every) != 0 && d.hits.Load() > 0 {
		return -1
	}
	d.hits.Add(1)
	return d.random.IntN(n)
}

func status(code int) string {
	return fmt.Sprintf(`{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": %d, "message": "injected: %s"}`, code, http.StatusText(code))
}

func fail(w http.ResponseWriter, code int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = fmt.Fprint(w, status(code))
}

func reset() { panic(http.ErrAbortHandler) }

func aFifthFails(d *dice, w http.ResponseWriter, r *http.Request, next http.Handler) {
	codes := []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusServiceUnavailable}
	switch fault := d.roll(5, len(codes)+1); fault {
	case -1:
		next.ServeHTTP(w, r)
	case len(codes):
		reset()
	default:
		fail(w, codes[fault])
	}
}

func repliesAreLost(d *dice, w http.ResponseWriter, r *http.Request, next http.Handler) {
	if r.Method == http.MethodGet || d.roll(3, 1) < 0 {
		next.ServeHTTP(w, r)
		return
	}
	next.ServeHTTP(httptest.NewRecorder(), r)
	reset()
}

func watchesBreak(d *dice, w http.ResponseWriter, r *http.Request, next http.Handler) {
	if !r.URL.Query().Has("watch") {
		next.ServeHTTP(w, r)
		return
	}
	switch d.roll(1, 3) {
	case 0:
		fail(w, http.StatusGone)
	case 1:
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"type": "ERROR", "object": %s}`, status(http.StatusGone))
	default:
		cut, cancel := context.WithTimeout(r.Context(), 100*time.Millisecond)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(cut))
	}
}

func TestRunsConvergeThroughFaults(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*dice, http.ResponseWriter, *http.Request, http.Handler){
		"a fifth fails": aFifthFails, "replies are lost": repliesAreLost, "watches break": watchesBreak,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			chosen := seeded(t).IntN(len(scenarios))
			for i, s := range scenarios {
				if i != chosen && !everyFault {
					continue
				}
				t.Run(s.name, func(t *testing.T) {
					t.Parallel()
					d := &dice{random: seeded(t)}
					s.endsTheSame(t, func(e *kit.Env, start command) {
						var lock atomic.Value
						start(e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
							if _, name, isLease := strings.Cut(r.URL.Path, "/leases/"); isLease {
								lock.Store("Lease/installer-system/" + name)
							}
							fault(d, w, r, next)
						})...).Exits(0)
						// An uninstall whose pod has gone at once has nothing to watch.
						kit.Equal(e, "a fault was injected", d.hits.Load() > 0 || s.is("uninstall"), true)
						if s.is("chain repair") {
							e.Absent(lock.Load().(string)) // A repair of another tool's install leaves no state.
						} else if !s.is("uninstall") {
							kit.Equal(e, "the lock's holder", e.Field(lease, "spec", "holderIdentity"), "")
						}
					})
				})
			}
		})
	}
}

func TestLastingFaultIsTheCauseOfTheTimeout(t *testing.T) {
	e, sample := begin(t)
	flags := e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if e.Is(http.MethodPatch, "/deployments/webhook")(r) {
			fail(w, http.StatusServiceUnavailable)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	sample.Run("apply", append(flags, "--timeout", "10s")...).Exits(1, deployment, "timed out after 10s", "injected: Service Unavailable")
	sample.Apply()
	settled(e, sample)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	e, sample := begin(t)
	var tries []time.Time
	flags := e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if e.Is(http.MethodPatch, "/namespaces/sample")(r) {
			if tries = append(tries, time.Now()); len(tries) == 1 {
				w.Header().Set("Retry-After", "2")
				http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
	sample.First(1).Run("apply", flags...).Exits(0)
	kit.Equal(e, "tries", len(tries), 2)
	kit.Equal(e, "the second try waited", tries[1].Sub(tries[0]) >= 2*time.Second, true)
}

// A reply of the API server's own must not pass for one of the webhook's.
func TestThrottledConnectionCheckProvesNothing(t *testing.T) {
	e, sample := begin(t)
	deaf := withShippedRules(sample).Switch("LISTEN_AFTER", "1h").Without(widgetHook, mutateHook).
		Patch(configHook, "webhooks: [{name: config.sample.test, failurePolicy: Ignore}]")
	var checks atomic.Int32
	run := deaf.Run("apply", e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if e.Is(http.MethodGet, "/proxy")(r) && checks.Add(1) <= 2 {
			fail(w, http.StatusTooManyRequests)
		} else {
			next.ServeHTTP(w, r)
		}
	})...).Prints("no answer (refused)")
	e.Lacks(run.Output(), "reachable")
}

func TestCredentialsThatExpire(t *testing.T) {
	t.Parallel()
	for name, renewed := range map[string]bool{"and are renewed": true, "for good": false} {
		t.Run(name, func(t *testing.T) {
			e, sample := begin(t)
			credential := func(token string) string {
				return `{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "` + token + `"}}`
			}
			plugin := e.File("credential.json", credential("first-t0ken"))
			var expired atomic.Bool
			address := e.SecureProxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if e.Is(http.MethodPatch, "/deployments/webhook")(r) && !expired.Swap(true) && renewed {
					_ = os.WriteFile(plugin, []byte(credential("second-t0ken")), 0o600)
				}
				if expired.Load() && r.Header.Get("Authorization") != "Bearer second-t0ken" {
					fail(w, http.StatusUnauthorized)
					return
				}
				r.Header.Del("Authorization")
				next.ServeHTTP(w, r)
			})
			kubeconfig := e.File("kubeconfig", fmt.Sprintf(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
				clusters: [{name: a, cluster: {server: %q, insecure-skip-tls-verify: true}}],
				users: [{name: a, user: {exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: cat, args: [%q]}}}]}`, address, plugin))

			run := sample.Run("apply", "--kubeconfig", kubeconfig)
			if renewed {
				run.Exits(0)
			} else {
				run.Exits(1, "Unauthorized")
				sample.Apply()
			}
			kit.Equal(e, "the token expired", expired.Load(), true)
			e.Lacks(run.Output(), "t0ken")
			settled(e, sample)
		})
	}
}

// A pod that is built like an API server answers the connection check with a 401 of its own.
func TestConnectionCheckThatKeepsBeingRefusedEndsUnverified(t *testing.T) {
	e, sample := begin(t)
	onDeletes := withShippedRules(sample).Without(widgetHook, mutateHook).Patch(configHook,
		`webhooks: [{name: config.sample.test, rules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps]}]}]`)
	onDeletes.Run("apply", e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if e.Is(http.MethodGet, "/proxy")(r) {
			fail(w, http.StatusUnauthorized)
		} else {
			next.ServeHTTP(w, r)
		}
	})...).Exits(0, "unverified", "the connection check got")
}

func TestFailingCleanUpOfOldRevisionsDoesNotFailTheRun(t *testing.T) {
	e, sample := begin(t)
	sample.First(1).Run("apply", e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/secrets") && strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadataList") {
			fail(w, http.StatusServiceUnavailable)
		} else {
			next.ServeHTTP(w, r)
		}
	})...).Exits(0, "old revisions are left")
	e.Installer("status", e.Name).Exits(0)
}
