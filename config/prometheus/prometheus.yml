# A whole configuration. If you have one already, add these two entries to it, with the full path of the rules.
rule_files:
  - rules.yml

scrape_configs:
  - job_name: runnerwatch
    scrape_interval: 30s
    static_configs:
      - targets: ["127.0.0.1:10471"]
