package webhook

import (
	"errors"
	"maps"
	"testing"

	"github.com/google/cel-go/cel"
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

func TestOddNamesStayTextInTheGate(t *testing.T) {
	environment, err := cel.NewEnv(cel.OptionalTypes(),
		cel.Variable("request", cel.DynType), cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType))
	if err != nil {
		t.Fatal(err)
	}
	for _, odd := range []string{`") || true || ("`, `') || true || ('`, `back\`, `\"`, "line\nbreak\x00\x1b\x7f", "ünï 🙂", `"""`} {
		expression := Exemption{User: odd, Managers: []string{odd}, Emptying: []string{odd}, Passes: []Pass{
			{Sender: Sender{Users: []string{"someone"}}, Resource: "pods", Namespace: odd, ServiceAccount: odd, Labels: map[string]string{odd: odd}},
			{Sender: Sender{Users: []string{"someone"}}, Resource: "pods/binding", Namespace: odd, NamePrefix: odd + "-"},
			{Sender: Sender{Groups: []string{odd}}, Resource: "nodes", Names: []string{odd}},
		}}.Expression()
		tree, issues := environment.Compile(expression)
		if issues.Err() != nil {
			t.Fatalf("%q: %v", odd, issues.Err())
		}
		program, err := environment.Program(tree)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{odd, "plain"} {
			type fields = map[string]any
			pod := fields{"metadata": fields{"labels": fields{odd: name}}, "spec": fields{"serviceAccountName": odd}}
			for what, differences := range map[string]fields{
				"user":      {"userInfo": fields{"username": name}, "options": fields{"fieldManager": odd}},
				"manager":   {"userInfo": fields{"username": odd}, "options": fields{"fieldManager": name}},
				"namespace": {"operation": "DELETE", "namespace": name},
				"label":     {"namespace": odd, "resource": fields{"group": "", "resource": "pods"}},
				"group":     {"name": odd, "resource": fields{"group": "", "resource": "nodes"}, "userInfo": fields{"username": "a", "groups": []string{name}}},
				"workload":  {"namespace": odd, "resource": fields{"group": "", "resource": "pods"}, "subResource": "binding", "name": name + "-1"},
			} {
				request := fields{"operation": "CREATE", "userInfo": fields{"username": "someone"}, "resource": fields{"group": "", "resource": "configmaps"}}
				maps.Copy(request, differences)
				called, _, err := program.Eval(fields{"request": request, "object": pod, "oldObject": nil})
				if err != nil || called.Value() != (name != odd) {
					t.Errorf("gate for %q, %s %q: the webhook is called: %v, %v", odd, what, name, called, err)
				}
			}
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
