apiVersion: staged-installer/v1
kind: Installation
releases:
- name: NAME
  sources: [{ref: v2.yaml}]
  configMaps:
    NAME/settings: {greeting: overridden, retries: 3}
  images: [{from: images.test, to: mirror.test/team}]
  patches:
  - target: {kind: Deployment, name: server}
    patch: "spec: {replicas: 2}"
  ignore:
  - {target: {kind: ConfigMap, name: logging}, paths: [/data/format]}
  verify:
  - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: check, namespace: NAME}, data: {colour: plaid}}
    expect: denied
  - {target: {kind: ValidatingWebhookConfiguration}, path: /webhooks/0/clientConfig/caBundle}
