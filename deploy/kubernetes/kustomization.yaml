apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: croupier

# namespace.yaml and claims/ are left out, or `kubectl delete -k` would delete the round log with them.
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml

# Uncomment this for the round log and its daily audit, or for the first alone. Apply their claims first.
# components: [round-log, daily]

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
