apiVersion: v2
name: runnerwatch
description: Watches self-hosted GitHub Actions runners
version: 0.3.0
appVersion: 0.3.0
