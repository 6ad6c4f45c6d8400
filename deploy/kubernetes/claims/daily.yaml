# Bind this to a share in which your log collector keeps the servers' standard error, as they printed it.
# Whoever can write both this and the round log can forge a history, so no server mounts it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: croupier-checkpoints
  namespace: croupier
  labels:
    app.kubernetes.io/name: croupier-daily
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
---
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
      storage: 1Gi
