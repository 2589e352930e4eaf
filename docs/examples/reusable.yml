# The same through the reusable workflow. OWNER/revgraph is where you get revgraph from.
name: Review

on:
  pull_request:
    types: [opened, reopened, ready_for_review, synchronize]
  push:
    branches: [main] # Your default branch. Its index gives new pull requests a warm start.
  issue_comment:
    types: [created]

permissions: {contents: read, pull-requests: write, issues: read, checks: read, statuses: write, actions: read}

jobs:
  review:
    uses: OWNER/revgraph/.github/workflows/review.yml@v0.1.0
    with:
      source: OWNER/revgraph
      ref: v0.1.0
      config: .github/revgraph.yml
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
