- id: partof
  name: partof (no newly old file)
  description: Fails when a commit makes a file old that was not old before.
  entry: partof scan --base HEAD
  args: ["--"]
  language: python
  types: [python]
  require_serial: true
