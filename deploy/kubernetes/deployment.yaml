apiVersion: apps/v1
kind: Deployment
metadata:
  name: croupier
  labels:
    app.kubernetes.io/name: croupier
spec:
  # `replicas` is left to the autoscaler, or each apply would undo its work.
  selector:
    matchLabels:
      app.kubernetes.io/name: croupier
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: croupier
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      # Service links are variables named CROUPIER_*, which is where the server reads its settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Covers CROUPIER_SHUTDOWN_DELAY and CROUPIER_SHUTDOWN_GRACE, with time to exit.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: croupier
      containers:
        - name: croupier
          image: croupier
          ports:
            - name: http
              containerPort: 8080
            - name: grpc
              containerPort: 50051
          env:
            - name: CROUPIER_RULES_DIR
              value: /etc/croupier/rules
            # A connection sticks to one pod, so new pods get traffic only as clients reconnect.
            - name: CROUPIER_MAX_CONNECTION_AGE
              value: "120"
            # Nodes keep routing to a pod for a moment after it is told to stop.
            - name: CROUPIER_SHUTDOWN_DELAY
              value: "5"
            - name: CROUPIER_SHUTDOWN_GRACE
              value: "10"
            - name: CROUPIER_ACCESS_LOG
              value: "false"
            # A collector's URL, such as http://collector.monitoring:4318, turns tracing on.
            - name: OTEL_EXPORTER_OTLP_ENDPOINT
              value: ""
            # With no Secret the container is not started, and with an empty one the server stops.
            - name: CROUPIER_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: croupier-api-keys
                  key: keys
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 3
          # Patient, because restarting a busy pod only loads the others.
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 500m
              memory: 192Mi
            # A flood of the largest requests takes several hundred MiB. One worker uses about one core
            # at most, so a CPU limit would only add throttling.
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: rules
              mountPath: /etc/croupier/rules
              readOnly: true
      volumes:
        - name: rules
          configMap:
            name: croupier-rules
