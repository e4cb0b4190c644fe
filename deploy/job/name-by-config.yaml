# A Job's template is immutable. This gives the Job the ConfigMap's hashed name, so a new config is a new Job.
nameReference:
- kind: ConfigMap
  version: v1
  fieldSpecs:
  - kind: Job
    path: metadata/name
