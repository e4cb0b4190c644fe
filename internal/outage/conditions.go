package outage

import (
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// match is what a webhook's own match conditions say of a request.
type match int

const (
	called match = iota
	skipped
	// unclear is for a condition that asks the authorizer, or about a field that the sample lacks.
	unclear
)

// conditionCost is the API server's limit for one expression.
const conditionCost = 1_000_000

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), ext.Strings(), ext.Sets(),
		cel.Variable("request", cel.DynType), cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType))
})

func conditionsOn(hook webhook.Webhook, s sample) match {
	result := called
	for _, condition := range hook.Spec.MatchConditions {
		if condition.Name == webhook.Name {
			continue
		}
		switch holds, err := evaluate(condition.Expression, s); {
		case err != nil:
			result = unclear
		case !holds:
			return skipped
		}
	}
	return result
}

func evaluate(expression string, s sample) (bool, error) {
	env, err := environment()
	if err != nil {
		return false, err
	}
	tree, issues := env.Parse(expression)
	if issues.Err() != nil {
		return false, issues.Err()
	}
	program, err := env.Program(tree, cel.CostLimit(conditionCost))
	if err != nil {
		return false, err
	}
	value, _, err := program.Eval(s.variables())
	return err == nil && value.Value() == true, err
}

// variables leaves out empty fields, as the API server does.
func (s sample) variables() map[string]any {
	request := map[string]any{
		"operation": string(s.Operation), "dryRun": false, "options": map[string]string{},
		"resource": map[string]string{"group": s.Resource.Group, "version": s.Resource.Version, "resource": s.Resource.Resource},
		"userInfo": map[string]any{"username": s.user, "groups": s.groups},
	}
	for field, value := range map[string]string{"namespace": s.Namespace, "subResource": s.Subresource, "name": s.name} {
		if value != "" {
			request[field] = value
		}
	}
	request["requestResource"] = request["resource"]
	if s.kind != "" {
		request["kind"] = map[string]string{"group": s.Resource.Group, "version": s.Resource.Version, "kind": s.kind}
		request["requestKind"] = request["kind"]
	}
	metadata := map[string]any{"namespace": s.Namespace, "name": s.name}
	for _, field := range []string{"labels", "annotations"} {
		if set := object.Map(s.object, "metadata", field); len(set) > 0 {
			metadata[field] = set
		}
	}
	// A name that only the cluster will know is that of a controller's object.
	if stem, isMade := strings.CutSuffix(s.name, "-*"); isMade && s.kind != "Binding" {
		metadata["generateName"], metadata["ownerReferences"] = stem+"-", []map[string]bool{{"controller": true}}
	}
	content := map[string]any{"kind": s.kind, "metadata": metadata, "spec": s.object["spec"]}
	variables := map[string]any{"request": request, "object": content, "oldObject": content}
	switch s.Operation { //nolint:exhaustive // An update has both.
	case webhook.Create:
		variables["oldObject"] = nil
	case webhook.Delete:
		variables["object"] = nil
	}
	return variables
}
