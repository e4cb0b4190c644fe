package daemon

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/state"
)

// Roles that are already installed allow no verb on Events but create.
func TestRepeatedEventsAreCreatedAndNeverPatched(t *testing.T) {
	created := make(chan corev1.Event, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event corev1.Event
		err := json.NewDecoder(r.Body).Decode(&event)
		if request := r.Method + " " + r.URL.Path; err != nil || request != "POST /api/v1/namespaces/ops/events" {
			t.Errorf("%s: %v", request, err)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(event)
		created <- event
	}))
	defer server.Close()
	config := &rest.Config{Host: server.URL, QPS: -1, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}
	d := newTestDaemon()
	d.installer.Client = &cluster.Client{Typed: kubernetes.NewForConfigOrDie(config)}
	d.installer.Redactor.LearnText("hunter2-s3ntinel")
	d.store = &state.Store{Namespace: "ops"}
	d.startRecorder(t.Context())

	// The limit falls in the middle of a letter.
	message, want := "hunter2-s3ntinel"+strings.Repeat("é", 1024), "***"+strings.Repeat("é", 510)
	for i := range 30 {
		d.event("sample", corev1.EventTypeWarning, "Failed", message)
		select {
		case event := <-created:
			if event.InvolvedObject.Name != "staged-installer.sample" || event.Message != want {
				t.Fatalf("got %v", event)
			}
		case <-time.After(10 * time.Second):
			t.Fatalf("Event %d was not created", i)
		}
	}
}
