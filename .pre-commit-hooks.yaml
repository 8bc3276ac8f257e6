- id: placelint
  name: placelint
  description: Finds TensorFlow device placement failures, with no TensorFlow and no GPU.
  entry: placelint check --changed --force-exclude
  language: python
  # Code; settings; dependencies and the files that they include; `.env.local`; and names with no suffix,
  # such as `Pipfile`, `.gitignore`, a script or a file of flags.
  files: >-
    (?ix)
    \.(py|pyw|ipynb)$
    | \.(json|ya?ml|toml|ini|cfg|conf|config|gin|env|pbtxt|prototxt|textproto|flags|args)$
    | \.(txt|in|pip|lock)$
    | (^|/)\.env\.[^/]*$
    | (^|/)\.?[^./]+$
  # One run sees all the changed files, so a program that imports several is checked once.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
