# Add this to .gitlab-ci.yml, or `include` it. OWNER/revgraph is where you get revgraph from.
# Set GITLAB_TOKEN and the model's key as CI/CD variables that are masked, but not protected.

# With these rules, a merge request has one pipeline for all jobs. If you have a `workflow` already,
# keep yours, and let it allow merge request pipelines.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

revgraph:
  image: python:3.12
  stage: test # one of your `stages`
  needs: []
  interruptible: true
  timeout: 75 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_STRATEGY: none # revgraph reads from its own mirror, and checks nothing out
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.revgraph-state/cache
    XDG_DATA_HOME: $CI_PROJECT_DIR/.revgraph-state/data
  inherit:
    default: [tags]
  cache:
    key: revgraph-$CI_MERGE_REQUEST_IID
    paths: [.revgraph-state/]
    when: always
  script:
    - python -I -m pip install --quiet "git+https://github.com/OWNER/revgraph@v0.1.0"
    - revgraph ci --config-from .gitlab/revgraph.yml
  artifacts:
    when: always
    expose_as: Review
    paths: [revgraph-review.md]
    reports:
      codequality: gl-code-quality-report.json
      dotenv: revgraph.env
