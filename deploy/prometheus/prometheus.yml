global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The alerts select on this name.
  - job_name: croupier
    # start.sh writes this file.
    authorization:
      credentials_file: /dev/shm/croupier-key
    static_configs:
      - targets: ["croupier:8080"]
