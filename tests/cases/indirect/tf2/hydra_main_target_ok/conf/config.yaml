defaults:
  - job: small
