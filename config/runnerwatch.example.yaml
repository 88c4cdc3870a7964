# Copy this file to /etc/runnerwatch/runnerwatch.yaml, and put your organisation under `watch`.
# A commented key shows its default, or an example where it has none.
# Durations are written 500ms, 30s, 10m, 1h30m or 7d.
# A relative file is looked up in $CREDENTIALS_DIRECTORY, then beside this one.

watch:
  - org: acme                        # its runners, and the jobs of all its repositories
    # repos: {include: ["*"], exclude: []}
    # repo_runners: auto             # a repository's own runners are read once its jobs suggest some; or true, false
  # - repo: other/widgets            # its jobs and its own runners; its organisation's too, if they can be read
  # - user: octocat                  # every repository of a personal account
  # - enterprise: acme-corp          # runners only; list its organisations for their jobs
  #   token_file: github-token       # any entry may have its own token_file or app

github:
  token_file: github-token           # without this key: GITHUB_TOKEN or GH_TOKEN
  # app: {id: 1234, private_key_file: app.pem}   # in place of token_file
  # api_url: https://api.github.com  # or https://HOST/api/v3, https://api.NAME.ghe.com
  # status_url: https://www.githubstatus.com   # off by default; it gets no token
  # ca_file: corp-ca.pem             # a private authority to trust for api_url
  # budget: 0.8                      # the last 20% of the hourly limit is left to others
  # max_requests_per_minute: 600
  # webhook: {listen: "0.0.0.0:10472", secret_file: hook-secret}   # GitHub's workflow_job events

alerts:
  receivers:                         # without any: SLACK_WEBHOOK_URL
    - name: slack
      slack: {webhook_url_file: slack-url}
      # min_severity: warning        # or info, critical
      # match: {kind: [queue_starved], cause: [not_scaling], scope: acme, pool: "gpu*", repo: "acme/ml-*", owner: ml-infra}
      # summary: weekly              # the report's headlines, each Monday
    # - name: threads
    #   slack: {token_file: slack-token, channel: "#ci"}   # for buttons, also app_token_file and operators
    # - name: teams
    #   teams: {webhook_url_file: teams-url}
    # - name: bot
    #   webhook: {url: "https://bot.example.com/runnerwatch", secret_file: hook-secret}
    # - name: alertmanager
    #   alertmanager: {urls: ["http://127.0.0.1:9093"], resend_every: 1m}
    # - name: oncall
    #   pagerduty: {routing_key_file: pagerduty-key}
    #   min_severity: critical
    # - name: fix
    #   exec: {command: [/usr/local/bin/recycle], timeout: 30s, max_running: 4, max_attempts: 8}
  # heartbeat_url_file: ping-url     # a dead man's switch, pinged while the daemon can see
  # group_wait: 30s                  # gather for this long before the first message
  # update_every: 5m                 # the least time between messages, unless the severity rises
  # resolve_after: 2m                # clear for this long before the end is announced
  # repeat: 4h                       # to the first reminder; it then doubles, up to a day

poll:
  # interval: 30s                    # the pace for runners, and for anything near a deadline

detect:
  # offline_after: 5m                # for a runner in mid-job, at most 2m
  # queue_wait: 10m
  # busy_wait: auto                  # from this wait a full queue is a warning; auto learns what is usual
  # blind_after: 5m
  # failure_window: 30m              # how long a finished job counts, and how far back a start looks
  # latest_version: auto             # or a version to hold the fleet to, such as 2.319.0
  # versions_behind: 2               # minor versions behind before it is a warning
  # lost_share: 0.02                 # of an ephemeral pool's jobs, before lost runners are a warning
  # lost_share_critical: 0.10
  # forget_after: 7d                 # an empty pool that isn't configured
  # disable: []                      # kinds never raised, such as [runner_flapping]
  # ignore_labels: []                # jobs that someone else serves, such as ["buildjet-*"]

pools:                               # optional; the first that matches wins
  # - name: gpu
  #   labels: [gpu]                  # runners that have, and jobs that ask for, all of these
  #   runners: "dgx-*"               # or runners by name
  #   scope: acme                    # without it, the pool applies to each scope by itself
  #   ephemeral: false               # true: an autoscaler owns it; without this key, behaviour decides
  #   min_online: 3
  #   cost_per_hour: 2.90            # of a busy runner, for the report
  #   owner: ml-infra                # its alerts carry this, and the runbook
  #   runbook: https://wiki.example.com/gpu
  #   queue_wait: 2h                 # any key of `detect` can be set for one pool
  #   off_hours: [{days: [sat, sun], from: "00:00", to: "24:00", timezone: Europe/Berlin}]

hosts:                               # optional; to say why a runner stopped
  # prometheus: {url: "http://prometheus:9090"}   # and token_file, basic_auth, headers, ca_file, cert_file, key_file
  # names: [{runner: "*-runner-?", machine: "*"}] # where a runner isn't called as its machine is

causes:                              # optional; your own reasons for failed jobs, of which the first that matches wins
  # - {name: licence_server, contains: "flexlm error -15", blame: infrastructure, advice: "Restart lmgrd"}

actions:                             # optional; without these keys, nothing is written to GitHub
  # token_file: write-token          # or app
  # dry_run: false
  # rerun: {repos: ["*"], workflows: ["*"], attempts: 2, per_hour: 60}
  # comment: {repos: ["*"]}
  # drain: {group: out-of-service, automatic: false, max_share: 0.25}
  # prune: {after: 1d}

http:
  # listen: 127.0.0.1:10471          # 0.0.0.0:10471 lets Prometheus on another machine in
  # external_url: https://runnerwatch.example.com   # where people reach the console; alerts then link to it
  # allowed_hosts: [ci.example.com]  # names that are served, beside localhost, addresses and external_url's
  # auth: {anonymous: none}          # read lets in whoever reaches the port; and admin_token_file, proxy, operators

# state_dir: /var/lib/runnerwatch    # default: $STATE_DIRECTORY, else $HOME/.local/state/runnerwatch
# keep_history: 30d                  # of jobs, utilisation and past incidents
# fill_history: 7d                   # how far back a first start reads, with spare requests
