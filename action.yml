name: revgraph
description: Review a pull request against its code graph, without checking it out or running it.
branding:
  icon: git-pull-request
  color: green

inputs:
  token:
    description: Reads the repository, and posts if it has `pull-requests` write access.
    default: ${{ github.token }}
  config:
    description: The path of a config file. It is read from the default branch.
    default: ""
  pull:
    description: The number of the pull request, for an event that names none.
    default: ""
  allow:
    description: Logins that may ask for a review, besides those with write access.
    default: ""
  allow-external:
    description: Under `pull_request_target`, review the pull requests of outsiders too.
    default: "false"
  fail-on:
    description: P0, P1 or P2. A finding this severe, or more, fails the job.
    default: ""
  cache:
    description: Keep the mirror, the graph and the history between runs.
    default: "true"
  python:
    description: A Python of 3.11 or later on the runner. By default, one is set up.
    default: ""

outputs:
  outcome:
    description: complete, partial, graph-only, skipped or failed.
    value: ${{ steps.review.outputs.outcome }}
  verdict:
    description: blocking, comments, clean or incomplete.
    value: ${{ steps.review.outputs.verdict }}
  score:
    description: 0 to 5, or empty.
    value: ${{ steps.review.outputs.score }}
  findings:
    description: The number of findings.
    value: ${{ steps.review.outputs.findings }}

runs:
  using: composite
  steps:
    - if: inputs.python == ''
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"

    # -I keeps Python from importing anything that an earlier step left in the workspace.
    - name: Install revgraph
      shell: bash
      env:
        PYTHON: ${{ inputs.python || 'python' }}
        SOURCE: ${{ github.action_path }}
        VENV: ${{ runner.temp }}/revgraph-venv
      run: |
        "$PYTHON" -I -m venv "$VENV"
        "$VENV/bin/python" -I -m pip install --quiet --disable-pip-version-check "$SOURCE"

    - id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ runner.temp }}/revgraph-state/cache/repositories
          ${{ runner.temp }}/revgraph-state/data
        key: revgraph-${{ inputs.pull || github.event.pull_request.number || github.event.issue.number || github.event.inputs.pull }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          revgraph-${{ inputs.pull || github.event.pull_request.number || github.event.issue.number || github.event.inputs.pull }}-
          revgraph-

    - id: review
      name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REVGRAPH_CACHE_HOME: ${{ runner.temp }}/revgraph-state/cache
        REVGRAPH_DATA_HOME: ${{ runner.temp }}/revgraph-state/data
        VENV: ${{ runner.temp }}/revgraph-venv
        CONFIG: ${{ inputs.config }}
        PULL: ${{ inputs.pull }}
        ALLOW: ${{ inputs.allow }}
        ALLOW_EXTERNAL: ${{ inputs.allow-external }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        flags=(--config-from="$CONFIG" --pull="$PULL" --allow="$ALLOW")
        if [ "$ALLOW_EXTERNAL" = true ]; then flags+=(--allow-external); fi
        if [ -n "$FAIL_ON" ]; then flags+=(--fail-on="$FAIL_ON"); fi
        cd "$VENV"
        bin/revgraph ci "${flags[@]}"

    # A pull request's job sees only its own caches and the default branch's. This makes the latter.
    - id: index
      name: Index the default branch
      if: >-
        inputs.cache == 'true' && inputs.pull == '' && github.event_name == 'push' &&
        github.ref_name == github.event.repository.default_branch
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REVGRAPH_CACHE_HOME: ${{ runner.temp }}/revgraph-state/cache
        VENV: ${{ runner.temp }}/revgraph-venv
      run: |
        cd "$VENV"
        bin/revgraph index "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"

    # Also after findings failed the job, so that the next push is reviewed only where it is new.
    # Under `issue_comment` and `pull_request_target`, GitHub's cache is read-only.
    # Any fork's job may restore what a manual run saves, and the history holds all that a model read.
    - if: >-
        !cancelled() && inputs.cache == 'true' && (
          steps.index.outcome == 'success' || steps.review.outputs.verdict != '' && (
            github.event_name == 'pull_request' ||
            github.event_name == 'workflow_dispatch' && github.event.repository.private))
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ runner.temp }}/revgraph-state/cache/repositories
          ${{ runner.temp }}/revgraph-state/data
        key: ${{ steps.restore.outputs.cache-primary-key }}
