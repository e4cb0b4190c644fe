# Apply this from the Kustomization that Flux bootstrapped. Paths are from the top of the repository.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- installer.yaml
- app.yaml
