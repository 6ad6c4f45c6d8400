apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: croupier-rounds
  labels:
    app.kubernetes.io/name: croupier
spec:
  # Every pod writes its own files here. Name a storageClassName that allows this, if the default does not.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
