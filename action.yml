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
    default: ${{ github.event.pull_request && format('refs/remotes/origin/{0}', github.event.pull_request.base.ref) || '' }}
  approved-by:
    description: The owners who have approved, separated by commas.
    default: ""
  live:
    description: Count the rows that each move covers. Give the sources' URLs as GATEC_CONN_ variables. A fork gets no counts.
    default: "false"
  reviews:
    description: Also count those who have approved the pull request's newest commit, and its author.
    default: "false"
  status:
    description: >-
      Report the result as the commit status NAME/BASE-BRANCH, and not by failing the job.
      The job needs the permission `statuses` to be `write`.
    default: ""
  comment:
    description: Post the diff on the pull request. The job needs the permission `pull-requests` to be `write`.
    default: "false"

runs:
  using: composite
  steps:
    # An earlier success must not stand while gatec is being built, or if that fails.
    - name: Mark the status as pending
      if: inputs.status != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" start'
      env:
        GH_TOKEN: ${{ github.token }}
        INPUT_STATUS: ${{ inputs.status }}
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
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_REVIEWS: ${{ inputs.reviews }}
        INPUT_STATUS: ${{ inputs.status }}
        INPUT_COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ github.token }}
