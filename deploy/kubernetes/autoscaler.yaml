apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: croupier
  labels:
    app.kubernetes.io/name: croupier
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: croupier
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        # The whole request is half of the core that a worker can use, which leaves room for a burst.
        target:
          type: Utilization
          averageUtilization: 100
