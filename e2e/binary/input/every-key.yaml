apiVersion: staged-installer/v1
kind: Installation
stateNamespace: NAME-state
mirror: mirror
cluster: 0b9c6a1e-0000-4000-8000-000000000000
releases:
- name: base
  sources:
  - {ref: "URL/base.yaml", sha256: CHECKSUM, tokenEnv: SOURCE_TOKEN, caFile: ca.pem}
- name: chart
  namespace: NAME
  sources:
  - ref: keys
    version: 1.0.0
    valuesFiles: [values.yaml]
    valuesFrom: [{kind: Secret, name: values, key: own.yaml, optional: true}]
    values: {inline: given-inline}
- name: NAME
  sources: [{ref: v1.yaml}]
  namespace: NAME
  dependsOn: [base]
  strategy: replace
  timeout: 10m
  force: true
  adopt: true
  createNamespace: true
  allowMassPrune: true
  migrateStorage: true
  rollbackOnFailure: true
  skipChecks: [object-too-large]
  maxObjectSize: 3Mi
  highAvailability: true
  configEdits: revert
  configMaps:
    NAME/settings: {text: words, number: 3, switch: true, greeting: null}
  images: [{from: images.test, to: mirror.test/team}]
  patches:
  - target:
      group: apps
      version: v1
      kind: Deployment
      name: server
      namespace: NAME
      labelSelector: "!absent"
      annotationSelector: "!absent"
    patch: "spec: {minReadySeconds: 7}"
  ignore:
  - {target: {kind: ConfigMap, name: logging}, paths: [/data/format]}
  disableWebhooks: [config.NAME.compat.test]
  verify:
  - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: check, namespace: NAME}}
    expect: allowed
  - {target: {kind: Service}, path: /spec/clusterIP}
