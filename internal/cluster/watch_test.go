package cluster

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/client-go/rest"
)

func TestWatchDoesNotWaitForAFreshCache(t *testing.T) {
	versions := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		versions <- r.URL.Query().Get("resourceVersion")
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	client, err := New(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	client.watch(t.Context(), Scope{Resource: Pods, Namespace: "a"}, make(chan struct{}, 1))
	if got := <-versions; got != "0" {
		t.Errorf("it starts at version %q", got)
	}
}
