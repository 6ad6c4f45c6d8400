"""Checks that run the deployment files with real tools. deploy/checks.mk has a target for each."""
