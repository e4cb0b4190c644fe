package state_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

func TestMain(m *testing.M) { os.Exit(apiserver.Main(m)) }

const (
	release    = "demo"
	recordName = "staged-installer.demo"
	manager    = "staged-installer:demo"
)

// env is a state namespace of the test's own, with a store that reaches it undisturbed.
type env struct {
	*apiserver.Env
	store *state.Store
}

func begin(t *testing.T) env {
	t.Parallel()
	e := env{Env: apiserver.New(t)}
	e.store = e.storeAs(e.Config)
	return e
}

func (e env) storeAs(config *rest.Config) *state.Store {
	client, err := cluster.New(config)
	e.Check(err)
	return state.NewStore(client, e.Name, manager)
}

// lossyStore returns a store that gets no reply to the first attempt at each write, though the write takes effect.
func (e env) lossyStore() *state.Store {
	var writes atomic.Int32
	e.Cleanup(func() {
		if writes.Load() < 2 {
			e.Error("no write was repeated")
		}
	})
	return e.storeAs(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if apiserver.IsWrite(r) && writes.Add(1)%2 == 1 {
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	}))
}

// read returns the stored record, or nil.
func (e env) read() *state.Record {
	e.Helper()
	records, err := e.store.Records(e.Context())
	e.Check(err)
	return records[release]
}

// saved stores a record with one revision, and returns it.
func (e env) saved() *state.Record {
	e.Helper()
	rec := state.NewRecord(release)
	rec.Add(record.Revision{Digest: "first", Content: e.put(release, e.content(1))})
	rec.Current, rec.Outcome = 1, state.NewOutcome(record.Succeeded, "")
	e.Check(e.store.Save(e.Context(), rec))
	return rec
}

// content returns a journal with about that many KiB which do not compress.
func (e env) content(kibibytes int) (journal record.Journal) {
	noise := make([]byte, kibibytes<<10)
	_, _ = rand.Read(noise)
	e.Check(json.Unmarshal(fmt.Appendf(nil, `{"carried":[{"key":"noise","value":"%x"}]}`, noise), &journal))
	return journal
}

func (e env) put(release string, content record.Journal) record.Blob {
	e.Helper()
	blob, err := state.Put(e.Context(), e.store, release, content)
	e.Check(err)
	return blob
}

func partName(release string, blob record.Blob, part int) string {
	return fmt.Sprintf("staged-installer.%s.%s.%d", release, blob.SHA256[:16], part)
}

func (e env) secret(name string) *corev1.Secret {
	e.Helper()
	secret, err := e.Typed.CoreV1().Secrets(e.Name).Get(e.Context(), name, metav1.GetOptions{})
	e.Check(err)
	return secret
}

func (e env) wantSecrets(want ...string) {
	e.Helper()
	list, err := e.Typed.CoreV1().Secrets(e.Name).List(e.Context(), metav1.ListOptions{})
	e.Check(err)
	var names []string
	for _, secret := range list.Items {
		names = append(names, secret.Name)
	}
	if slices.Sort(want); !slices.Equal(names, want) {
		e.Errorf("the Secrets are %q, want %q", names, want)
	}
}

func (e env) wantError(err, want error, texts ...string) {
	e.Helper()
	if err == nil || (want != nil && !errors.Is(err, want)) {
		e.Fatalf("got error %v, want %v %q", err, want, texts)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			e.Errorf("the error lacks %q: %v", text, err)
		}
	}
}
