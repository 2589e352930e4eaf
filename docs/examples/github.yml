# Save as .github/workflows/revgraph.yml. OWNER/revgraph is where you get revgraph from.
name: Review

on:
  pull_request:
    types: [opened, reopened, ready_for_review, synchronize]
  push:
    branches: [main] # Your default branch. Its index gives new pull requests a warm start.
  issue_comment:
    types: [created]
  workflow_dispatch:
    inputs:
      pull: {description: Pull request number, required: true}

permissions: {contents: read, pull-requests: write, issues: read, checks: read, statuses: write, actions: read}

jobs:
  review:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/revgraph')
    runs-on: ubuntu-latest
    # A newer job cancels one that waits in its group, so a comment must not share that of a push.
    concurrency: revgraph-${{ github.event.pull_request.number || github.event.issue.number || inputs.pull }}-${{ github.event.comment.user.login }}
    steps:
      - uses: OWNER/revgraph@v0.1.0
        with:
          config: .github/revgraph.yml
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
