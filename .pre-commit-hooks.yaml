- id: cas-check
  name: cas check
  description: Fail on the findings that a change adds. Runs the tools that the project uses.
  # A bare check would pass whatever the last saved audit has found.
  entry: cas check --git-base
  language: python
  # An edit to one file can cause a finding in another, so the auditors see the whole project.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
