apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: croupier-rounds
  namespace: croupier
  labels:
    app.kubernetes.io/name: croupier
spec:
  # Every pod writes its own files here. Name a storageClassName that allows this, if the default does not.
  # User or group 10001 must be able to write the volume's top directory, or pods stop with "Permission
  # denied". By default, a driver does not apply the pods' fsGroup to a ReadWriteMany volume.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
