package sequences

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/e2e/apiserver"
)

// moment is when a hand edit disturbs a run. A positive one is just before the write of that number.
type moment int

const (
	duringHook moment = -1
	// beforeItsWrite is just before the run first writes or deletes the object that is edited.
	beforeItsWrite moment = -2
)

// disturbance is what happens to a run. Writes are numbered without those of the lock, which follow the clock.
type disturbance struct {
	killAfter int
	editAt    moment
	editKey   key
}

func killAfter(write int) step { return func(w *world) { w.next.killAfter = write } }

func editAt(at moment, k key) step {
	return func(w *world) { w.next.editAt, w.next.editKey = at, k }
}

// process is the installer while it runs.
type process struct {
	disturbance
	result
	kill    func()
	dead    bool
	counted int
}

// write is a request that could store something, whatever the server has answered.
type write struct {
	method, path string
	status       int
}

func (w write) String() string { return fmt.Sprint(w.method, " ", w.path, " ", w.status) }

func (w write) isIn(namespace string) bool {
	return strings.Contains(w.path, "/namespaces/"+namespace+"/")
}

func (w write) isTo(namespace string, r ref) bool {
	return w.isIn(namespace) && strings.HasSuffix(w.path, "/"+strings.ToLower(r.kind)+"s/"+r.name)
}

// intercept records the installer's writes. They pass one at a time, so that a disturbance falls between two of them.
func (w *world) intercept(response http.ResponseWriter, r *http.Request, next http.Handler) {
	if !apiserver.IsWrite(r) {
		next.ServeHTTP(response, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil || r.Context().Err() != nil || w.running == nil || w.running.dead {
		http.Error(response, "the sender has gone", http.StatusServiceUnavailable)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer := w.pass(r, next, bytes.Contains(body, []byte(metav1.DeletePropagationOrphan)))
	maps.Copy(response.Header(), answer.Header())
	response.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(response)
}

// pass sends a write on, and holds back the answer until the cluster has reacted to it.
func (w *world) pass(r *http.Request, next http.Handler, orphans bool) *httptest.ResponseRecorder {
	p, sent := w.running, write{method: r.Method, path: r.URL.Path}
	counts := !strings.Contains(sent.path, "/leases")
	if counts {
		p.counted++
		if p.editAt == moment(p.counted) || p.editAt == beforeItsWrite && sent.isTo(w.Name, p.editKey.ref) {
			w.editMeanwhile("before " + sent.method + " " + sent.path)
		}
	}
	answer := httptest.NewRecorder()
	next.ServeHTTP(answer, r.WithContext(w.Context()))
	sent.status = answer.Code
	p.writes = append(p.writes, sent)
	w.react(sent, orphans)
	if counts && p.counted == p.killAfter {
		w.say("    kill -KILL, after %s %s", sent.method, sent.path)
		p.dead = true
		p.kill()
	}
	return answer
}

func (w *world) onJob(_ context.Context, job *batchv1.Job) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running != nil && w.running.editAt == duringHook && job.Name == "hook" {
		w.editMeanwhile("while the hook runs")
	}
	return nil
}

func (w *world) editMeanwhile(when string) {
	p := w.running
	p.editAt = 0
	if line := w.editKey(p.editKey); line != "" {
		p.edited = true
		w.say("    %s: %s", when, line)
	}
}
