package check

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/staged-installer/installer/internal/object"
)

// Schema is one version of a CRD. It judges a custom resource with the API server's own libraries.
type Schema struct {
	structure *structural.Structural
	validator validation.SchemaValidator
	// rules are compiled on first use, since that is most of the cost.
	rules func() *cel.Validator
}

// CompileSchema reads an openAPIV3Schema. With keepsUnknown, as in a CRD from before v1, nothing is pruned.
func CompileSchema(openAPI map[string]any, keepsUnknown bool) (*Schema, error) {
	external, err := object.As[apiextensionsv1.JSONSchemaProps](openAPI)
	if err != nil {
		return nil, err
	}
	var props apiextensions.JSONSchemaProps
	err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil)
	if err != nil {
		return nil, err
	}
	s := &Schema{}
	if s.structure, err = structural.NewStructural(&props); err != nil {
		return nil, err
	}
	if keepsUnknown {
		visitor := structural.Visitor{Structural: func(node *structural.Structural) bool {
			node.XPreserveUnknownFields = true
			return true
		}}
		visitor.Visit(s.structure)
	}
	s.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(s.structure, true, celconfig.PerCallLimit) })
	s.validator, _, err = validation.NewSchemaValidator(&props)
	return s, err
}

// SchemaChange is the step from one schema to another.
type SchemaChange struct{ Old, New *Schema }

// Dropped returns the paths of the values that the new schema prunes. A value that the old schema
// fills in by itself is not among them: it says nothing, and its owner could not even remove it.
func (c SchemaChange) Dropped(o *object.Object) []string {
	restored := c.New.pruned(o)
	defaulting.Default(restored, c.Old.structure)
	paths := prunedPaths("", o.Object, restored)
	slices.Sort(paths)
	return paths
}

// Broken returns the rules that the object breaks under the new schema, and did not under the old.
func (c SchemaChange) Broken(ctx context.Context, o *object.Object) []string {
	broken := c.New.violations(ctx, o)
	if len(broken) == 0 {
		return nil
	}
	before := c.Old.violations(ctx, o)
	return slices.DeleteFunc(broken, func(rule string) bool { return slices.Contains(before, rule) })
}

// pruned returns a copy of what the server keeps of an object.
func (s *Schema) pruned(o *object.Object) map[string]any {
	kept := o.DeepCopy().Object
	pruning.Prune(kept, s.structure, true)
	// This drops what is no metadata from embedded resources. With malformed fields dropped too, it cannot fail.
	_ = objectmeta.Coerce(nil, kept, s.structure, false, true)
	return kept
}

// violations judges the object as the server would read it: pruned, and with its defaults.
func (s *Schema) violations(ctx context.Context, o *object.Object) (rules []string) {
	read := s.pruned(o)
	defaulting.PruneNonNullableNullsWithoutDefaults(read, s.structure)
	defaulting.Default(read, s.structure)
	errs := slices.Concat(
		validation.ValidateCustomResource(nil, read, s.validator), listtype.ValidateListSetsAndMaps(nil, s.structure, read),
		objectmeta.Validate(ctx, nil, read, s.structure, false))
	// A CEL rule relies on the types and required fields being right.
	if len(errs) == 0 && s.rules() != nil {
		errs, _ = s.rules().Validate(ctx, nil, s.structure, read, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs {
		rule := cmp.Or(err.Detail, err.Type.String())
		if err.Field != "" && err.Field != "<nil>" {
			rule = err.Field + ": " + rule
		}
		rules = append(rules, rule)
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}
