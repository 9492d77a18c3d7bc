- id: checkrein
  name: checkrein
  description: Applies your knowledge graphs to the commit message.
  # `language: rust` cannot install a member of a workspace.
  language: script
  entry: packaging/pre-commit
  stages: [commit-msg]
