# For other repositories to call: see docs/ci.md.
name: revgraph

on:
  workflow_call:
    inputs:
      source:
        description: The repository that holds revgraph, as owner/name.
        type: string
        required: true
      ref:
        description: Its tag or commit.
        type: string
        required: true
      runs-on:
        type: string
        default: ubuntu-latest
      config:
        type: string
        default: ""
      allow:
        type: string
        default: ""
      allow-external:
        type: boolean
        default: false
      fail-on:
        type: string
        default: ""
      timeout-minutes:
        description: Keep it above `review_budget.seconds`, so that a long review can still be posted.
        type: number
        default: 75
    secrets:
      ANTHROPIC_API_KEY: {required: false}
      OPENAI_API_KEY: {required: false}
      GEMINI_API_KEY: {required: false}
      REVGRAPH_WEBHOOK_URL: {required: false}
      REVGRAPH_WEBHOOK_SECRET: {required: false}
    outputs:
      outcome:
        value: ${{ jobs.review.outputs.outcome }}
      verdict:
        value: ${{ jobs.review.outputs.verdict }}

jobs:
  review:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/revgraph')
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: ${{ inputs.timeout-minutes }}
    # A newer job cancels one that waits in its group, so a comment must not share that of a push.
    concurrency: revgraph-${{ github.event.pull_request.number || github.event.issue.number || github.run_id }}-${{ github.event.comment.user.login }}
    outputs:
      outcome: ${{ steps.review.outputs.outcome }}
      verdict: ${{ steps.review.outputs.verdict }}
    steps:
      # This is revgraph's own code. The pull request's is never checked out.
      - uses: actions/checkout@v7
        with:
          repository: ${{ inputs.source }}
          ref: ${{ inputs.ref }}
          path: revgraph
          persist-credentials: false
      - id: review
        uses: ./revgraph
        with:
          config: ${{ inputs.config }}
          allow: ${{ inputs.allow }}
          allow-external: ${{ inputs.allow-external }}
          fail-on: ${{ inputs.fail-on }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          REVGRAPH_WEBHOOK_URL: ${{ secrets.REVGRAPH_WEBHOOK_URL }}
          REVGRAPH_WEBHOOK_SECRET: ${{ secrets.REVGRAPH_WEBHOOK_SECRET }}
