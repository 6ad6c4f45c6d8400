# Turns the round log on, in a volume that outlives the pods.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - claim.yaml

patches:
  - path: deployment.yaml
