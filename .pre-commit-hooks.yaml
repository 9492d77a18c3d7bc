- id: checkrein
  name: checkrein
  description: Applies your knowledge graphs to the commit message.
  # `language: rust` cannot install a member of a workspace.
  language: script
  entry: packaging/pre-commit
  stages: [commit-msg]
- id: checkrein-check
  name: checkrein check
  description: Holds what is staged to your path and content rules.
  language: script
  entry: packaging/pre-commit check --staged
  stages: [pre-commit]
  pass_filenames: false
  # A commit that only deletes files has none to pass.
  always_run: true
