apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: croupier
  labels:
    app.kubernetes.io/name: croupier
spec:
  maxUnavailable: 1
  # A pod that cannot start, such as one with a bad rule file, must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: croupier
