apiVersion: 1
providers:
  - name: croupier
    type: file
    options:
      path: /etc/grafana/dashboards
