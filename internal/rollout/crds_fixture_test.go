package rollout_test

import (
	"cmp"
	"strings"
)

// gadgetCRD defines Gadgets in the versions. The first is the stored one.
func gadgetCRD(versions ...string) string {
	versions[0] = strings.Replace(versions[0], "storage: false", "storage: true", 1)
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.NAME.test},
		spec: {group: NAME.test, scope: Namespaced, names: {kind: Gadget, plural: gadgets},
		versions: [` + strings.Join(versions, ", ") + `]}}`
}

// version is a version whose spec has the properties.
func version(name string, properties ...string) string {
	return `{name: ` + name + `, served: true, storage: false, schema: {openAPIV3Schema: {type: object,
		properties: {spec: {type: object, properties: {` + strings.Join(properties, ", ") + `}}}}}}`
}

const (
	size  = "size: {type: string}"
	owner = "owner: {type: string}"
)

func gadgetNamed(name, spec string, version ...string) string {
	return `{apiVersion: NAME.test/` + cmp.Or(append(version, "v1")...) + `, kind: Gadget,
		metadata: {namespace: NAME, name: ` + name + `}, spec: {` + spec + `}}`
}

func placedConfigMap(name, data string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: ` + name + `}, data: {` + data + `}}`
}
