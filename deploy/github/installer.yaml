# The forms of source whose versions renovate.json raises: block style, no quotes, ref first, then repo and version.
# A catalogue entry or an address names its GitHub repository in a comment.
apiVersion: staged-installer/v1
kind: Installation
releases:
- name: pipelines
  sources:
  # renovate: tektoncd/pipeline
  - ref: tekton-pipelines@v1.15.0
- name: serving
  sources:
  # renovate: knative/serving
  - ref: knative-serving@v1.23.0
- name: operator
  sources:
  # renovate: example/operator
  - ref: https://example.com/operator/v2.4.1/release.yaml
- name: gatekeeper
  sources:
  - ref: gatekeeper
    repo: https://charts.example.com
    version: 3.23.0
- name: app
  sources:
  - ref: oci://registry.example.com/charts/app
    version: 1.2.0
  - ref: oci://registry.example.com:5000/manifests/tools:v0.3.0
