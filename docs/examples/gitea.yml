# Save as .gitea/workflows/revgraph.yml. OWNER/revgraph is where you get revgraph from.
name: Review

on:
  pull_request:
    types: [opened, reopened, synchronize, edited] # `edited` for a title that loses its "WIP:"
  issue_comment:
    types: [created]

jobs:
  review:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/revgraph')
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/revgraph@v0.1.0 # or the whole URL of a copy on your own server
        with:
          config: .gitea/revgraph.yml
          token: ${{ secrets.REVGRAPH_TOKEN || github.token }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
