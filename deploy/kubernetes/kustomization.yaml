apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: croupier

resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml

# The round log needs a ReadWriteMany volume. Uncomment this to turn it on.
# components: [round-log]

# Name the image that you pushed.
images:
  - name: croupier
    newName: croupier
    newTag: local

# The server reads its rules once. The generated name holds a hash, so a changed file rolls the pods.
configMapGenerator:
  - name: croupier-rules
    files:
      - rules/acme.vip.toml
