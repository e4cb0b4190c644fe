package gate

import (
	"errors"
	"testing"
)

func TestStateFollowsTheGateAndOtherConditionsStay(t *testing.T) {
	entry := map[string]any{}
	SetCondition(entry, "theirs", "true")
	exempt := Exemption{User: "someone", Managers: []string{"m"}}.Expression()
	for _, step := range []struct {
		expression string
		want       State
		conditions int
	}{{DormantExpression, Dormant, 2}, {exempt, Exempt, 2}, {"", Armed, 1}} {
		SetCondition(entry, Name, step.expression)
		if got, conditions := StateOf(entry), entry["matchConditions"].([]any); got != step.want || len(conditions) != step.conditions {
			t.Errorf("%q: %s with %v", step.expression, got, conditions)
		}
	}
}

func TestReplies(t *testing.T) {
	const call = `Internal error occurred: failed calling webhook "w.test": failed to call webhook: Post "https://w.ns.svc:443/?timeout=10s": `
	for cause, want := range map[string]Fault{
		`no endpoints available for service "w"`:                           NoEndpoints,
		`service "w" not found`:                                            NoEndpoints,
		`dial tcp 10.0.0.1:8443: connect: connection refused`:              Refused,
		`context deadline exceeded`:                                        Timeout,
		`net/http: TLS handshake timeout`:                                  Timeout,
		`tls: failed to verify certificate: x509: certificate has expired`: Certificate,
		`the server could not find the requested resource`:                 BadReply,
	} {
		err := errors.New(call + cause)
		if got := FaultOf(err.Error()); got != want || Unanswered(err) != "w.test" || DeniedBy(err) != "" {
			t.Errorf("%s: got %s, want %s", cause, got, want)
		}
	}
	quoting := errors.New(`admission webhook "a.test" denied the request: ` + call)
	if DeniedBy(quoting) != "a.test" || Unanswered(quoting) != "" {
		t.Error("a denial that quotes a failed call was taken for an outage")
	}
}
