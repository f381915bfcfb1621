name: planproof
description: Check a pull request's plans against the repository, and hold its code against them.
branding:
  icon: check-square
  color: blue

inputs:
  plans:
    description: >-
      Folders, patterns or files, one a line. A plan in a folder or under a pattern is checked if the pull request
      changes it. A file that is named is always checked.
    default: |
      **/plans
      **/plan.md
      **/tasks.md
  base:
    description: The branch or commit that the work started from. By default, the base of the pull request.
    default: ""
  fail-on:
    description: The least that fails the job. One of error, warning and never.
    default: error
  agent:
    description: An agent to review with, such as claude or api:anthropic:MODEL. Without one, no model is called.
    default: ""
  preset:
    description: The review's preset.
    default: ""
  max-cost:
    description: The most that a review may cost, in dollars.
    default: ""
  working-directory:
    description: The checkout to work in.
    default: .
  python:
    description: The Python to install planproof with, 3.11 or later.
    default: python3

outputs:
  plans:
    description: How many plans were checked.
    value: ${{ steps.check.outputs.plans }}
  errors:
    description: How many errors were found.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: How many warnings were found.
    value: ${{ steps.check.outputs.warnings }}
  outcome:
    description: The review's outcome. Empty without an agent.
    value: ${{ steps.check.outputs.outcome }}
  report:
    description: The path of the review's HTML report. Empty without an agent.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  # Inputs travel as variables, never as text of a script. -I keeps the pull request's files off Python's path.
  steps:
    - name: Install planproof
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_AGENT: ${{ inputs.agent }}
      run: |
        if ! "$INPUT_PYTHON" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
          echo "::error::planproof needs Python 3.11 or later. Run actions/setup-python first."
          exit 2
        fi
        extra=""
        if [[ $INPUT_AGENT == api:* ]]; then extra="[api]"; fi
        "$INPUT_PYTHON" -I -m venv "$RUNNER_TEMP/planproof"
        "$RUNNER_TEMP/planproof/bin/python" -I -m pip install --quiet --no-compile "$GITHUB_ACTION_PATH$extra"
    - name: Check the plans
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PLANS: ${{ inputs.plans }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_PRESET: ${{ inputs.preset }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
      run: |
        "$RUNNER_TEMP/planproof/bin/python" -I -m planproof.integrations.pull_request
