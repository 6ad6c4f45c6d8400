# Turns the round log on, in a volume that outlives the pods. Needs claims/round-log.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - path: deployment.yaml
