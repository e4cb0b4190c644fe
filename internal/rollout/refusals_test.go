package rollout_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
)

// In each row the change must fail, and the first object must stay exactly as it is.
func TestNothingIsGivenUpForAChangeThatCannotWork(t *testing.T) {
	immutable := gadgets(`x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]`)
	protected := strings.Replace(gadgets(""), "spec: {type: object,", `spec: {type: object, x-kubernetes-validations:
		[{rule: "!has(self.protect) || self.size == oldSelf.size"}],`, 1)
	nodePort := func(name, port, more string) string {
		return service(name, "type: NodePort, "+more+" ports: [{name: web, port: 80, nodePort: "+port+"}]")
	}
	edit := func(patch string) func(*env, string) {
		return func(e *env, document string) { e.Check(e.edit(document, patch)) }
	}
	for name, test := range map[string]struct {
		from, to []string
		prepare  func(e *env, first string)
	}{
		"a typo in a renamed Deployment": {
			from: []string{deployment("", "")},
			to:   []string{strings.NewReplacer("{name: app}", "{name: new}", "matchLabels: {app: app}", "matchLabels: {app: new}").Replace(deployment("", ""))},
		},
		"a typo in the successor to a port": {
			from: []string{nodePort("old", "30020", "")}, to: []string{nodePort("new", "30020", "sessionAffinity: Typo,")},
		},
		"a port whose holder is marked to be kept": {
			from: []string{nodePort("old", "30023", "")}, to: []string{nodePort("new", "30023", "")},
			prepare: edit(`metadata: {annotations: {helm.sh/resource-policy: keep}}`),
		},
		"two Services that swap their ports": {
			from: []string{nodePort("a", "30021", ""), nodePort("b", "30022", "")},
			to:   []string{nodePort("a", "30022", ""), nodePort("b", "30021", "")},
		},
		"a hand edit in the way of a key that moves": {
			from: []string{configMap("a", "key: a")}, prepare: edit(`data: {key: mine, other: mine}`),
			to: []string{named("v1", "ConfigMap", "a", "binaryData: {key: YQ==}")},
		},
		"a user's field that forbids the change": {
			from: []string{gadget("size: a"), protected}, prepare: edit(`spec: {protect: true}`), to: []string{gadget("size: b"), protected},
		},
		"a custom resource with a user's field": {
			from: []string{gadget("size: a"), immutable}, prepare: edit(`spec: {protect: true}`), to: []string{gadget("size: b"), immutable},
		},
		"a custom resource that is marked to be kept": {
			from: []string{gadget("size: a"), immutable}, to: []string{gadget("size: b"), immutable},
			prepare: edit(`metadata: {annotations: {helm.sh/resource-policy: keep}}`),
		},
		"a custom resource that owns a password": {
			from: []string{gadget("size: a"), immutable}, to: []string{gadget("size: b"), immutable},
			prepare: func(e *env, first string) {
				e.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: password,
					ownerReferences: [{apiVersion: NAME.test/v1, kind: Gadget, name: one, uid: ` + string(e.find(first).GetUID()) + `}]}}`)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.apply(test.from...)
			if test.prepare != nil {
				test.prepare(e, test.from[0])
			}
			before := e.find(test.from[0])
			result := e.try(test.to...)
			after := e.find(test.from[0])
			if result.Err == nil || strings.Contains(result.Err.Error(), "keeps changing") ||
				after == nil || object.Digest(after) != object.Digest(before) {
				t.Errorf("got %v, changes: %v", result.Err, result.Changes)
			}
		})
	}
}

func TestPolicysParametersChangeBeforeWhatTheyJudge(t *testing.T) {
	e := begin(t)
	release := func(colour string) []string {
		withParameters := strings.NewReplacer(
			"object.data.colour == 'any'", "object.metadata.name == 'allowed' || object.data.colour == params.data.colour",
			"spec: {validations", "spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, validations",
			"policyName: NAME,", "policyName: NAME, paramRef: {name: allowed, namespace: NAME, parameterNotFoundAction: Allow},")
		return []string{configMap("settings", "colour: "+colour), configMap("allowed", "colour: "+colour), withParameters.Replace(policy("any"))}
	}
	e.apply(release("red")...)
	e.awaitGuard(release("blue")[0])
	e.apply(release("blue")...)
}

func TestRenamedPolicyIsInForceBeforeTheOldOneGoes(t *testing.T) {
	e := begin(t)
	e.apply(policy("red"))
	var actions []string
	for _, change := range e.apply(strings.NewReplacer("{name: NAME}, spec", "{name: NAME-2}, spec", "policyName: NAME", "policyName: NAME-2").Replace(policy("red"))).Changes {
		actions = append(actions, string(change.Action))
	}
	if !slices.Equal(actions, []string{"create", "create", "delete", "delete"}) {
		t.Errorf("got %v", actions)
	}
}
