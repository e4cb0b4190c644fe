package webhook

import (
	"regexp"
	"strings"
	"time"
)

// The API server names the webhook only in the text of its reply.
var (
	failedCall = regexp.MustCompile(`failed calling (?:admission )?webhook "([^"]+)"`)
	calledURL  = regexp.MustCompile(`"https://[^"]*"`)
	denial     = regexp.MustCompile(`admission webhook "([^"]+)" denied the request`)
)

// Unanswered returns the webhook that err says could not be called, or "".
func Unanswered(err error) string {
	// A denial may quote any text, a failed call of the webhook's own included.
	if DeniedBy(err) != "" {
		return ""
	}
	return named(failedCall, err)
}

// DeniedBy returns the webhook that err says denied the request, or "".
func DeniedBy(err error) string { return named(denial, err) }

func named(pattern *regexp.Regexp, err error) string {
	if err == nil {
		return ""
	}
	if match := pattern.FindStringSubmatch(err.Error()); match != nil {
		return match[1]
	}
	return ""
}

// Fault is the reason why a webhook gave no answer.
type Fault string

// The faults that have a cure of their own.
const (
	NoEndpoints Fault = "no endpoints"
	Refused     Fault = "refused"
	Certificate Fault = "certificate"
	Timeout     Fault = "timeout"
	BadReply    Fault = "bad reply"

	// These come from what lies between a managed control plane and the pods.

	AddressNotAllowed Fault = "address not allowed"   // EKS
	NoAgent           Fault = "no konnectivity agent" // GKE, k0s and others
	ProxyFailed       Fault = "proxy error"           // k3s and RKE2
)

// FaultOf classifies the API server's account of a failed call.
func FaultOf(message string) Fault {
	// The names of the webhook and of its Service may hold any word.
	message = failedCall.ReplaceAllString(calledURL.ReplaceAllString(message, `""`), "")
	has := func(texts ...string) bool {
		for _, text := range texts {
			if strings.Contains(message, text) {
				return true
			}
		}
		return false
	}
	switch {
	case has("Address is not allowed"):
		return AddressNotAllowed
	case has("No agent available"):
		return NoAgent
	case has("proxy error from") && has("while dialing"):
		return ProxyFailed
	case has("no endpoints available", `" not found`, "no service port"):
		return NoEndpoints
	case has("connection refused", "connection reset", ": EOF"):
		return Refused
	case has("x509:", "tls:", "certificate", "HTTP response to HTTPS"):
		return Certificate
	case has("deadline exceeded", "i/o timeout", "Timeout", "handshake timeout", "no route to host"):
		return Timeout
	}
	return BadReply
}

// Proof says how much is known of a webhook's health.
type Proof string

// The grades of proof, best first.
const (
	Proven     Proof = "proven"     // it answered a probe through the API server
	Reachable  Proof = "reachable"  // no probe can tell; it has endpoints and a CA, and takes connections
	Unverified Proof = "unverified" // not even the connection could be checked
	Down       Proof = "down"
	Disabled   Proof = "disabled" // the config switches it off
)

// Answer is the result of probing a webhook.
type Answer struct {
	Proof  Proof
	Detail string
	// NeedsTwin means that the webhook fails open, and that a twin could tell more.
	NeedsTwin bool
	// Unprobed means that the user may send none of the probes.
	Unprobed bool
	// Took is how long the probes took.
	Took time.Duration
}

// NeedsProxy is the detail of an answer that is unverified for want of a right.
const NeedsProxy = "no probe can tell, and checking the connection needs get on services/proxy"

// NeedsPortForward is the failure of a certificate that could not be fetched for want of a right.
const NeedsPortForward = "that needs get and create on pods/portforward"
