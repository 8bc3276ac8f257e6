- id: placelint
  name: placelint
  description: Finds TensorFlow device placement failures, with no TensorFlow and no GPU.
  entry: placelint check --force-exclude
  language: python
  # A configuration, requirements or settings file stands for every file that it applies to.
  files: >-
    (?x)
    \.(?i:py|pyw|ipynb)$
    | \.(?i:json|ya?ml|toml|ini|cfg|conf|config|gin|env|pbtxt|prototxt|textproto|flags|args)$
    | (^|/)(\.?placelint\.toml|pyproject\.toml|setup\.cfg|Pipfile)$
    | (^|/)([^/]*requirements|constraints)[^/]*\.(txt|in)$
    | (^|/)requirements/[^/]*\.(txt|in|pip)$
    | (^|/)(uv|poetry|pdm|Pipfile)\.lock$
  # One run sees all the changed files, so a program that imports several is checked once.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
