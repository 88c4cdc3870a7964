# At https://api.slack.com/apps, choose Create New App, From a manifest, and paste this.
display_information:
  name: runnerwatch
  description: Tells of self-hosted GitHub Actions runners that stop, fall behind or leave jobs waiting.
features:
  bot_user:
    display_name: runnerwatch
oauth_config:
  scopes:
    bot: ["chat:write"]
settings:
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false
