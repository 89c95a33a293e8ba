name: gatec
description: Lint .gate specs, say what a pull request does to each feed, and enforce dual key.

inputs:
  path:
    description: The project's folder.
    default: .
  strict:
    description: Fail on warnings too.
    default: "false"
  against:
    description: The git ref to compare with. If it is empty, as it is outside a pull request, there is no diff.
    default: ${{ github.event.pull_request && format('origin/{0}', github.event.pull_request.base.ref) || '' }}
  approved-by:
    description: The owners who have approved, separated by commas.
    default: ""
  comment:
    description: Post the diff on the pull request. The job needs the permission `pull-requests` to be `write`.
    default: "false"

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Install gatec
      shell: bash
      run: go install -C "$GITHUB_ACTION_PATH" ./cmd/gatec
    - name: Lint and diff
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_APPROVED_BY: ${{ inputs.approved-by }}
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request }}
      shell: bash
      run: |
        if [[ -s $RUNNER_TEMP/gatec-diff.md ]]; then
          gh pr comment "$PULL_REQUEST" --edit-last --create-if-none --body-file "$RUNNER_TEMP/gatec-diff.md"
        fi
      env:
        GH_TOKEN: ${{ github.token }}
        PULL_REQUEST: ${{ github.event.pull_request.html_url }}
