apiVersion: staged-installer/v1
kind: Installation
releases:
- name: pipelines
  sources:
  - ref: tekton-pipelines@v1.15.0
