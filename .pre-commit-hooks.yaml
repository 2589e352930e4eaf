- id: revgraph
  name: revgraph graph checks
  description: Fail if the staged changes break a use of a symbol. No model is asked.
  entry: revgraph review --staged --base HEAD --provider none --fail-on P1
  language: python
  pass_filenames: false
  always_run: true  # a commit that only deletes files can break their users
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
