package check

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
)

// These checks stand in for a dry-run that cannot be made.

// Refused is the finding for a write that the server would refuse.
func Refused(write planner.Write, causes ...string) Findings {
	if len(causes) == 0 {
		return nil
	}
	const most = 5
	message := write.Origin + ": " + strings.Join(causes[:min(len(causes), most)], "; ")
	if len(causes) > most {
		message += fmt.Sprintf("; and %d more", len(causes)-most)
	}
	return Findings{{InvalidObject, Error, write.Ref.String(), message, "correct it there"}}
}

// byCause tells faults of form, which the server finds first, from those that a mutating webhook may yet cure.
func byCause(write planner.Write, malformed, invalid []string) Findings {
	if malformed = append(badMetadata(write.Content), malformed...); len(malformed) > 0 || !write.Mutated {
		return Refused(write, append(malformed, invalid...)...)
	}
	findings := Refused(write, invalid...)
	for n := range findings {
		findings[n].Severity, findings[n].Fix = Warning, "correct it there, unless a mutating webhook does"
	}
	return findings
}

func badMetadata(o *object.Object) (faults []string) {
	for _, err := range metavalidation.ValidateLabels(o.GetLabels(), field.NewPath("metadata", "labels")) {
		faults = append(faults, err.Error())
	}
	// Other kinds have looser rules for their names.
	if ref := object.RefOf(o); ref.Namespace != "" && ref.Group != rbacv1.GroupName && ref.Group != policyv1.GroupName {
		for _, fault := range validation.IsDNS1123Subdomain(ref.Name) {
			faults = append(faults, "metadata.name: "+fault)
		}
	}
	slices.Sort(faults)
	return faults
}

// AgainstCRD checks a custom resource.
func AgainstCRD(ctx context.Context, s *crd.Validator, write planner.Write) Findings {
	o := write.Content
	var unknown []string
	for _, path := range s.Unknown(o) {
		unknown = append(unknown, path+": field not declared in schema")
	}
	slices.Sort(unknown)
	// The server drops a shipped status where that is a subresource.
	return byCause(write, unknown, slices.DeleteFunc(s.Violations(ctx, o), func(rule string) bool { return strings.HasPrefix(rule, "status") }))
}

// Published is the OpenAPI of one API version of a cluster.
type Published struct {
	schemas map[string]*spec.Schema
	types   managedfields.TypeConverter
}

// CompilePublished takes the schemas by their names.
func CompilePublished(schemas map[string]*spec.Schema) (*Published, error) {
	types, err := managedfields.NewTypeConverter(schemas, false)
	return &Published{schemas: schemas, types: types}, err
}

// Check checks an object's fields and their types as server-side apply does, and its required fields and enums.
func (p *Published) Check(write planner.Write) Findings {
	o := write.Content
	var malformed, invalid []string
	for _, schema := range p.schemas {
		kinds, _ := schema.Extensions["x-kubernetes-group-version-kind"].([]any)
		kind := o.GroupVersionKind()
		if !slices.ContainsFunc(kinds, func(entry any) bool {
			return object.Matches(map[string]any{"group": kind.Group, "version": kind.Version, "kind": kind.Kind}, entry)
		}) {
			continue
		}
		if _, err := p.types.ObjectToTyped(o); err != nil {
			malformed = strings.Split(strings.TrimPrefix(err.Error(), "errors:\n  "), "\n  ")
		}
		fields := maps.Clone(o.Object)
		delete(fields, "status")
		// An update may leave a required field to whoever owns it now.
		invalid = p.violations("", fields, schema, write.Live == nil && write.Ref.IsBuiltIn())
	}
	return byCause(write, malformed, invalid)
}

func (p *Published) violations(at string, value any, schema *spec.Schema, whole bool) (faults []string) {
	for schema != nil && (schema.Ref.String() != "" || len(schema.AllOf) == 1) {
		if len(schema.AllOf) == 1 {
			schema = &schema.AllOf[0]
		} else {
			schema = p.schemas[path.Base(schema.Ref.String())]
		}
	}
	if schema == nil {
		return nil
	}
	switch typed := value.(type) {
	case map[string]any:
		for _, name := range schema.Required {
			if whole && typed[name] == nil && !slices.Contains(optionalInFact, name) {
				faults = append(faults, at+"."+name+": required")
			}
		}
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			if property, known := schema.Properties[name]; known {
				faults = append(faults, p.violations(at+"."+name, typed[name], &property, whole)...)
			}
		}
	case []any:
		for n, item := range typed {
			if schema.Items != nil {
				faults = append(faults, p.violations(fmt.Sprintf("%s[%d]", at, n), item, schema.Items.Schema, whole)...)
			}
		}
	case string:
		if typed != "" && len(schema.Enum) > 0 && !slices.Contains(schema.Enum, value) {
			faults = append(faults, fmt.Sprintf("%s: must be one of %v", at, schema.Enum))
		}
	}
	return faults
}

// optionalInFact are fields that some version's OpenAPI calls required, and that the server does without.
// It fills in a default, or takes the zero value.
var optionalInFact = strings.Fields(`apiGroup audience endpoints limits lun podSelector preference revision rules
	seconds served serviceName sources spec status storage storedVersions value`)
