# A scrape job for a Prometheus in the cluster, which must be allowed to list and watch pods.
scrape_configs:
  # The alerts select on this name.
  - job_name: croupier
    # Mount a Secret that holds one of Croupier's keys here. A scrape with no key gets no amounts.
    authorization:
      credentials_file: /etc/prometheus/croupier/key
    # Each pod has its own counts, so the Service is not scraped.
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [croupier]
        selectors:
          - role: pod
            label: app.kubernetes.io/name=croupier
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: http
        action: keep
