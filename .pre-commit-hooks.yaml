- id: planproof
  name: planproof check
  description: Check the claims of changed plans against the repository. It calls no model.
  entry: planproof check
  language: python
  files: (?i)((^|/)plans?/.*\.(md|markdown|mdx|html?)|(^|/)(plan|tasks)\.md)$
  exclude: (?i)((^|/)(index\.html?|readme\.md)|-review\.html)$
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
