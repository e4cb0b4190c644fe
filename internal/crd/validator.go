package crd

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

// Validator checks a custom resource against one version of its CRD, with the API server's own libraries.
type Validator struct {
	structure *structural.Structural
	validator validation.SchemaValidator
	// rules are compiled on first use, since that is most of the cost.
	rules func() *cel.Validator
}

// Compile prepares the schema for use.
func (s Schema) Compile() (*Validator, error) {
	external, err := object.As[apiextensionsv1.JSONSchemaProps](s.OpenAPI)
	if err != nil {
		return nil, err
	}
	var props apiextensions.JSONSchemaProps
	err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil)
	if err != nil {
		return nil, err
	}
	v := &Validator{}
	v.structure, err = structural.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	if s.KeepsUnknown {
		visitor := structural.Visitor{Structural: func(node *structural.Structural) bool {
			node.XPreserveUnknownFields = true
			return true
		}}
		visitor.Visit(v.structure)
	}
	v.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(v.structure, true, celconfig.PerCallLimit) })
	v.validator, _, err = validation.NewSchemaValidator(&props)
	return v, err
}

// Comparison is a Change that is ready for use.
type Comparison struct{ Old, New *Validator }

// Compile prepares both schemas.
func (c Change) Compile() (comparison Comparison, err error) {
	comparison.Old, err = c.Old.Compile()
	if err != nil {
		// A CRD from before v1 may have no structural schema. It then has no defaults either.
		comparison.Old, err = Schema{KeepsUnknown: true}.Compile()
	}
	if err == nil {
		comparison.New, err = c.New.Compile()
	}
	return comparison, err
}

// Unknown returns the paths of the values that the schema has no place for.
func (s *Validator) Unknown(o *object.Object) []string { return prunedPaths("", o.Object, s.pruned(o)) }

// Dropped returns the paths of the values that the new schema prunes. A value that the old schema
// fills in by itself is not among them: it says nothing, and its owner could not even remove it.
func (c Comparison) Dropped(o *object.Object) []string {
	restored := c.New.pruned(o)
	defaulting.Default(restored, c.Old.structure)
	paths := prunedPaths("", o.Object, restored)
	slices.Sort(paths)
	return paths
}

// Broken returns the rules that the object breaks under the new schema, and did not under the old.
func (c Comparison) Broken(ctx context.Context, o *object.Object) []string {
	broken := c.New.Violations(ctx, o)
	if len(broken) == 0 {
		return nil
	}
	before := c.Old.Violations(ctx, o)
	return slices.DeleteFunc(broken, func(rule string) bool { return slices.Contains(before, rule) })
}

// pruned returns a copy of what the server keeps of an object.
func (s *Validator) pruned(o *object.Object) map[string]any {
	kept := o.DeepCopy().Object
	pruning.Prune(kept, s.structure, true)
	// This drops what is no metadata from embedded resources. With malformed fields dropped too, it cannot fail.
	_ = objectmeta.Coerce(nil, kept, s.structure, false, true)
	return kept
}

// Violations checks the object as the server would read it: pruned, and with its defaults.
func (s *Validator) Violations(ctx context.Context, o *object.Object) (rules []string) {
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
