package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/staged-installer/installer/internal/source"
)

// Helm would fetch what a values schema refers to, from the network or from this machine. No pin or mirror covers that.

// schemaAddress is the one that Helm gives to every schema.
const schemaAddress = "file:///values.schema.json"

// checkSchema changes the chart's schemas, and tells of the parts that it has left out.
func checkSchema(chart *helmchart.Chart, values common.Values) (notices []string, err error) {
	notices, err = sealSchemas(chart)
	if err != nil {
		return nil, err
	}
	effective, err := commonutil.CoalesceValues(chart, values)
	if err != nil {
		return nil, err
	}
	if err := commonutil.ValidateAgainstSchema(chart, effective); err != nil {
		return nil, errors.New("the values do not meet values.schema.json; correct them:\n" + err.Error())
	}
	return notices, nil
}

func sealSchemas(chart *helmchart.Chart) (notices []string, err error) {
	for _, sub := range chart.Dependencies() {
		more, err := sealSchemas(sub)
		if err != nil {
			return nil, err
		}
		notices = append(notices, more...)
	}
	file := chart.ChartFullPath() + "/values.schema.json"
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(chart.Schema))
	if err != nil {
		return notices, nil //nolint:nilerr // There is none, or Helm names the fault.
	}
	// The compiler knows best what a reference leads to, so each round drops those to the one document that it asks for.
	for {
		asked := askedFor(schema)
		if asked == "" {
			break
		} else if !dropReferences(schema, schemaAddress, asked) {
			return nil, fmt.Errorf("%s refers to %s, and a schema may fetch nothing; copy that into it", file, source.Name(asked))
		}
		notices = append(notices, fmt.Sprintf("%s refers to %s, which is not fetched; the values are checked without it", file, source.Name(asked)))
	}
	chart.Schema, err = json.Marshal(schema)
	return notices, err
}

// askedFor returns the first other document that a schema needs, or "".
func askedFor(schema any) string {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if compiler.AddResource(schemaAddress, schema) != nil {
		return ""
	}
	_, err := compiler.Compile(schemaAddress)
	if unloaded, asked := errors.AsType[*jsonschema.LoadURLError](err); asked {
		return unloaded.URL
	}
	return ""
}

// dropReferences removes those to one document from a part of a schema, whose own address is base.
func dropReferences(part any, base, document string) (dropped bool) {
	items, _ := part.([]any)
	fields, _ := part.(map[string]any)
	if id, isText := fields["$id"].(string); isText {
		base = documentOf(base, id)
	}
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef", "$schema"} {
		if reference, isText := fields[keyword].(string); isText && documentOf(base, reference) == document {
			delete(fields, keyword)
			dropped = true
		}
	}
	for _, below := range slices.AppendSeq(slices.Clip(items), maps.Values(fields)) {
		dropped = dropReferences(below, base, document) || dropped
	}
	return dropped
}

func documentOf(base, reference string) string {
	address, err := url.Parse(base)
	if err == nil {
		address, err = address.Parse(reference)
	}
	if err != nil {
		return ""
	}
	address.Fragment = ""
	return address.String()
}
