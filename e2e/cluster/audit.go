//go:build linux

package cluster

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	auditFile    = "audit.log"
	auditedGroup = "audited"
	auditPolicy  = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
- {level: Metadata, userGroups: [audited, "system:serviceaccounts"]}
`
)

// Request is one entry of the audit log.
type Request struct {
	Verb       string
	RequestURI string
	User       struct{ Username string }
	ObjectRef  struct{ Resource, Namespace, Name, Subresource string }
	Status     struct{ Code int } `json:"responseStatus"`
	Received   time.Time          `json:"requestReceivedTimestamp"`
	Answered   time.Time          `json:"stageTimestamp"`
}

// Stores reports whether the request could have changed what the cluster stores.
func (r Request) Stores() bool {
	return !slices.Contains([]string{"get", "list", "watch"}, r.Verb) &&
		!strings.Contains(r.RequestURI, "dryRun=All") && !strings.HasSuffix(r.ObjectRef.Resource, "reviews")
}

// Requests returns what a user has sent, in the order of the answers.
func (c *Cluster) Requests(user string) ([]Request, error) {
	log, err := os.ReadFile(c.path(auditFile))
	if err != nil {
		return nil, err
	}
	name, err := json.Marshal(user)
	if err != nil {
		return nil, err
	}
	var requests []Request
	for line := range bytes.Lines(log) {
		var request Request
		// The last line may be half written.
		if bytes.Contains(line, name) && json.Unmarshal(line, &request) == nil && request.User.Username == user {
			requests = append(requests, request)
		}
	}
	return requests, nil
}
