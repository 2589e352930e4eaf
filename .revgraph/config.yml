index:
  exclude:
    - graph/drawing/vendor/
