# Holds the books and the reports. No server mounts it, so none can change what the books have read.
# docs/performance.md says how fast the books grow.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: croupier-reports
  namespace: croupier
  labels:
    app.kubernetes.io/name: croupier-daily
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 50Gi
