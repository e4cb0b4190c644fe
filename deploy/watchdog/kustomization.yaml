apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- account.yaml
- roles.yaml
- watchdog.yaml
images:
- name: installer
  newName: registry.example.com/staged-installer # what make image pushed
  newTag: dev
