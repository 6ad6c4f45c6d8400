apiVersion: apps/v1
kind: Deployment
metadata:
  name: croupier
spec:
  template:
    spec:
      securityContext:
        # Enough only where the CSIDriver has `fsGroupPolicy: File`. For the others, see claims/round-log.yaml.
        fsGroup: 10001
        # Otherwise each new pod would open every file to the group.
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: croupier
          env:
            - name: CROUPIER_ROUND_LOG
              value: /var/lib/croupier/rounds
          volumeMounts:
            - name: rounds
              mountPath: /var/lib/croupier
      volumes:
        - name: rounds
          persistentVolumeClaim:
            claimName: croupier-rounds
