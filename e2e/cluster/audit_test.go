//go:build linux

package cluster

import (
	"os"
	"strings"
	"testing"
)

func TestRequestsFollowAGrowingAuditLog(t *testing.T) {
	c, log := &Cluster{layout: layout{Dir: t.TempDir()}}, ""
	entry := func(user, verb string) string {
		return `{"user":{"username":"` + user + `"},"verb":"` + verb + `"}` + "\n"
	}
	patch := entry("ours", "patch")
	for _, step := range []struct{ added, want string }{
		{"", ""},
		{entry("ours", "get") + entry("theirs", "list") + patch[:20], "get"},
		{patch[20:], "get patch"},
		{"", "get patch"},
		{"{broken\n" + entry("ours", "delete"), "get patch delete"},
	} {
		log += step.added
		if err := os.WriteFile(c.path(auditFile), []byte(log), 0o600); err != nil {
			t.Fatal(err)
		}
		requests, err := c.Requests("ours")
		var verbs []string
		for _, request := range requests {
			verbs = append(verbs, request.Verb)
		}
		if got := strings.Join(verbs, " "); err != nil || got != step.want {
			t.Fatalf("after %q: got %q, %v; want %q", step.added, got, err, step.want)
		}
		// Callers filter the result in place.
		clear(requests)
	}
}
