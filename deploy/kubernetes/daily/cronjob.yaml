apiVersion: batch/v1
kind: CronJob
metadata:
  name: croupier-daily
  labels:
    app.kubernetes.io/name: croupier-daily
spec:
  schedule: "30 0 * * *"
  # Change this together with TZ below.
  timeZone: UTC
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      # A second try would find the same problems.
      backoffLimit: 0
      # A job that hangs must not keep the next day's from starting.
      activeDeadlineSeconds: 72000
      template:
        metadata:
          labels:
            # Not the servers' name, or the Service would send calls here.
            app.kubernetes.io/name: croupier-daily
        spec:
          restartPolicy: Never
          enableServiceLinks: false
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            # The servers' user, since only its owner can read the round log.
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: daily
              image: croupier
              # If you collect the servers' standard error, mount it read-only and name it in place of the dash.
              command: [croupier-daily, /var/lib/croupier/rounds, "-", /reports]
              env:
                - name: TZ
                  value: UTC
              resources:
                requests:
                  cpu: 500m
                  memory: 384Mi
                limits:
                  memory: 1Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: rounds
                  mountPath: /var/lib/croupier
                  readOnly: true
                - name: reports
                  mountPath: /reports
          volumes:
            - name: rounds
              persistentVolumeClaim:
                claimName: croupier-rounds
                readOnly: true
            - name: reports
              persistentVolumeClaim:
                claimName: croupier-reports
