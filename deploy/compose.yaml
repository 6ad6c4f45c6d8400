# export CROUPIER_API_KEYS=$(openssl rand -hex 32)
# docker compose -f deploy/compose.yaml up --build
name: croupier

x-hardened: &hardened
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-keys: &keys
  CROUPIER_API_KEYS:
  # The shell's variable names a file on the host, and the containers' names the place where it is mounted.
  CROUPIER_API_KEYS_FILE: ${CROUPIER_API_KEYS_FILE:+/run/secrets/api-keys}

services:
  croupier:
    <<: *hardened
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    read_only: true
    secrets: [api-keys]
    environment:
      <<: *keys
      CROUPIER_RULES_DIR: /etc/croupier/rules
      # These have no value here, so they are taken from the shell.
      CROUPIER_WORKERS:
      CROUPIER_ALLOW_ANONYMOUS:
      CROUPIER_CORS_ORIGINS:
      CROUPIER_ACCESS_LOG:
      # To turn the round log on, set this to /var/lib/croupier/rounds, which is in the volume below.
      CROUPIER_ROUND_LOG:
      CROUPIER_ROUND_LOG_FILE_MIB:
      CROUPIER_ROUND_LOG_FILE_MINUTES:
      CROUPIER_ROUND_LOG_SYNC:
      CROUPIER_ROUND_LOG_TIMEOUT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_PROTOCOL:
      OTEL_EXPORTER_OTLP_HEADERS:
      OTEL_TRACES_SAMPLER:
      OTEL_TRACES_SAMPLER_ARG:
    volumes:
      - ${RULES_DIR:-./kubernetes/rules}:/etc/croupier/rules:ro
      - rounds:/var/lib/croupier
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:50051:50051
    # Compose's default of 10 s would kill the server just as its own 10 s of grace end.
    stop_grace_period: 20s

  # Closes yesterday: docker compose -f deploy/compose.yaml run --rm daily
  daily:
    <<: *hardened
    profiles: [daily]
    restart: "no"
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    read_only: true
    network_mode: none
    healthcheck:
      disable: true
    entrypoint: [croupier-daily, /var/lib/croupier/rounds, "-", /var/lib/croupier-reports]
    command: []
    environment:
      TZ:
    volumes:
      - rounds:/var/lib/croupier:ro
      - reports:/var/lib/croupier-reports

  # It has no login and holds the amounts, so its port is not published.
  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.5.0
    read_only: true
    entrypoint: [/bin/sh, /etc/prometheus/start.sh]
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus]
    secrets: [api-keys]
    environment: *keys
    volumes:
      - ./prometheus/start.sh:/etc/prometheus/start.sh:ro
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    <<: *hardened
    image: grafana/grafana:12.1.0
    depends_on: [prometheus]
    environment:
      # Anyone on this host may look, and there is no default password to forget.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      # Only the name localhost is answered, so a site that points its own name at this host reads nothing.
      GF_SERVER_ENFORCE_DOMAIN: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/croupier.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/croupier.yml:ro
      - ./grafana/dashboard-provider.yml:/etc/grafana/provisioning/dashboards/croupier.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/croupier.json:ro
    ports:
      - 127.0.0.1:3000:3000

secrets:
  api-keys:
    file: ${CROUPIER_API_KEYS_FILE:-/dev/null}

volumes:
  prometheus:
  reports:
  rounds:
