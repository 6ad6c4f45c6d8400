# Audits the round log and reports each day. Needs the component round-log, and claims/daily.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - cronjob.yaml
