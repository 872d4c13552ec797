name: partof
description: Follow an umbrella issue, publish a report and a badge, and optionally keep its checklist right.
branding:
  icon: check-square
  color: green

inputs:
  issue:
    description: The tracker, as a URL, owner/repo#N, or the path of a definition in a checkout.
    required: true
  apply:
    description: What to write back, as any of boxes, lines, comment and labels. Nothing by default.
    default: ""
  branch:
    description: The branch of this repository whose single commit holds the data.
    default: partof-data
  token:
    description: The token that reads the tracker and writes back. The branch always uses the job's own.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.11"
        update-environment: false # the calling job keeps its own Python
    - name: Install partof
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step" install
      env:
        PARTOF_PYTHON: ${{ steps.python.outputs.python-path }}
    - name: Restore the database
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step" restore
      env:
        PARTOF_BRANCH: ${{ inputs.branch }}
        GITHUB_TOKEN: ${{ github.token }}
    - name: Refresh
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step" refresh
      env:
        PARTOF_ISSUE: ${{ inputs.issue }}
        GITHUB_TOKEN: ${{ inputs.token }}
    - name: Write back
      if: inputs.apply != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step" apply
      env:
        PARTOF_ISSUE: ${{ inputs.issue }}
        PARTOF_APPLY: ${{ inputs.apply }}
        GITHUB_TOKEN: ${{ inputs.token }}
    - name: Export the reports
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step" export
      env:
        PARTOF_ISSUE: ${{ inputs.issue }}
    - name: Publish
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step" publish
      env:
        PARTOF_BRANCH: ${{ inputs.branch }}
        GITHUB_TOKEN: ${{ github.token }}
