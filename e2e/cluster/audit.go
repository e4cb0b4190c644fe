//go:build linux

package cluster

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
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
		!strings.Contains(r.RequestURI, "dryRun=All") && !strings.HasSuffix(r.ObjectRef.Resource, "reviews") &&
		!strings.Contains(r.RequestURI, "/portforward")
}

// Requests returns what a user has sent, in the order of the answers.
func (c *Cluster) Requests(user string) ([]Request, error) {
	return c.audit.requests(c.path(auditFile), user)
}

// auditIndex reads each line of the audit log once. The log grows to tens of megabytes, and tests poll it.
type auditIndex struct {
	mu     sync.Mutex
	offset int64
	byUser map[string][]Request
}

func (a *auditIndex) requests(path, user string) ([]Request, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	log, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer log.Close() //nolint:errcheck // It is only read.
	added, err := io.ReadAll(io.NewSectionReader(log, a.offset, math.MaxInt64-a.offset))
	if err != nil {
		return nil, err
	}
	// The last line may be half written, so it is left for the next call.
	added = added[:bytes.LastIndexByte(added, '\n')+1]
	a.offset += int64(len(added))
	if a.byUser == nil {
		a.byUser = map[string][]Request{}
	}
	for line := range bytes.Lines(added) {
		var request Request
		// An API server that is killed can leave a broken line.
		if json.Unmarshal(line, &request) == nil {
			a.byUser[request.User.Username] = append(a.byUser[request.User.Username], request)
		}
	}
	return slices.Clone(a.byUser[user]), nil
}
