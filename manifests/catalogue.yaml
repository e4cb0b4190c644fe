# Releases that can be named as NAME@VERSION. In a url, {version} is the version without its v.
#
# stage moves a file's objects to that stage.
# denies holds objects that the named webhook must refuse; each passes its CRD's schema. One is left out
#   if that webhook is disabled, or if the release does not serve its version. It is sent in a namespace that the
#   webhook selects, that of its server if possible.
# filled holds fields that a controller must fill in.
# versionLabel has the version on objects that lack app.kubernetes.io/version. Repair knows an entry by its webhook in denies.
# kubernetes gives the least cluster version from a release version on, where that is above the installer's own.
# stepwise marks a project whose own docs say to upgrade one minor version at a time.
tekton-pipelines:
  versionLabel: pipeline.tekton.dev/release
  files:
  - url: https://infra.tekton.dev/tekton-releases/pipeline/previous/v{version}/release.yaml
  denies:
  - webhook: validation.webhook.pipeline.tekton.dev
    object: {apiVersion: tekton.dev/v1, kind: Task, spec: {steps: []}}

tekton-triggers:
  versionLabel: triggers.tekton.dev/release
  files:
  - url: https://infra.tekton.dev/tekton-releases/triggers/previous/v{version}/release.yaml
  - url: https://infra.tekton.dev/tekton-releases/triggers/previous/v{version}/interceptors.yaml
  denies:
  - webhook: validation.webhook.triggers.tekton.dev
    object: {apiVersion: triggers.tekton.dev/v1beta1, kind: TriggerTemplate, spec: {}}
  # The interceptors write their CA up to a minute after they are Ready.
  filled:
  - {kind: ClusterInterceptor, path: /spec/clientConfig/caBundle}

tekton-dashboard:
  files:
  - url: https://infra.tekton.dev/tekton-releases/dashboard/previous/v{version}/release.yaml

tekton-dashboard-full:
  files:
  - url: https://infra.tekton.dev/tekton-releases/dashboard/previous/v{version}/release-full.yaml

knative-serving:
  stepwise: true # https://knative.dev/docs/install/upgrade/
  notice: Knative Serving routes no traffic until a networking layer, such as Kourier, is installed and configured
  files:
  - url: https://github.com/knative/serving/releases/download/knative-v{version}/serving-crds.yaml
  - url: https://github.com/knative/serving/releases/download/knative-v{version}/serving-core.yaml
  - url: https://github.com/knative/serving/releases/download/knative-v{version}/serving-hpa.yaml
  - url: https://github.com/knative/serving/releases/download/knative-v{version}/serving-post-install-jobs.yaml
    stage: post-install
  denies:
  - webhook: validation.webhook.serving.knative.dev
    object: {apiVersion: serving.knative.dev/v1, kind: Service, spec: {template: {spec: {containers: [{name: no-image}]}}}}
  kubernetes:
  - {from: v1.18.0, least: v1.31.0}
  - {from: v1.19.0, least: v1.32.0}
  - {from: v1.21.0, least: v1.33.0}
  - {from: v1.22.0, least: v1.34.0}

cert-manager:
  stepwise: true # https://cert-manager.io/docs/installation/upgrade/
  files:
  - url: https://github.com/cert-manager/cert-manager/releases/download/v{version}/cert-manager.yaml
  denies:
  - webhook: webhook.cert-manager.io
    object: {apiVersion: cert-manager.io/v1, kind: Certificate, spec: {secretName: no-subject, issuerRef: {name: none}}}

eck:
  files:
  - url: https://download.elastic.co/downloads/eck/{version}/crds.yaml
  - url: https://download.elastic.co/downloads/eck/{version}/operator.yaml
  denies:
  - webhook: elastic-es-validation-v1.k8s.elastic.co
    object: {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, spec: {version: 0.0.1, nodeSets: [{name: default, count: 1}]}}
