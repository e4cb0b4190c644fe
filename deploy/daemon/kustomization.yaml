apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- daemon.yaml
images:
- name: installer
  newName: registry.example.com/staged-installer # what make image pushed
  newTag: dev
configMapGenerator:
- name: installer
  namespace: installer-system
  files:
  - installer.yaml
