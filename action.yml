name: formal
description: Audit a Lean 4 package. Are the promised theorems still there, and what do they rest on? Run it after leanprover/lean-action.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: '`check` holds the package to its inventory; `scan` needs none.'
    default: check
  lake-package-directory:
    description: The package's folder, as for lean-action. If empty, formal finds it.
    default: ''
  args:
    description: More arguments, separated by white space, such as `--locked`.
    default: ''
  sarif-file:
    description: If given, the findings are also written to this file as SARIF.
    default: ''
  html-file:
    description: If given, the report is also written to this file as one HTML page.
    default: ''
  diff-base:
    description: If given, a git revision. What changed in the promises since the branch left it goes into the step summary.
    default: ''
  fail-on-diff:
    description: Whether to fail when a promise was removed or changed since diff-base.
    default: 'false'
  approved:
    description: The digest of the changes that a reviewer approved. Take it from somewhere that the author cannot write to.
    default: ''
  cache:
    description: Whether to keep formal's results and its compiled helper between runs.
    default: 'true'

outputs:
  status:
    description: The command's exit status. 0 is clean, 1 is findings, 2 is could not audit.
    value: ${{ steps.audit.outputs.status }}
  diff-status:
    description: The exit status of `formal diff`. 1 means that a promise was removed or changed.
    value: ${{ steps.diff.outputs.status }}
  diff-file:
    description: A file with the diff as Markdown, for a comment.
    value: ${{ steps.diff.outputs.file }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build formal
      id: build
      shell: bash
      run: |
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -trimpath -o "$RUNNER_TEMP/formal-bin/formal" ./cmd/formal
        echo "$RUNNER_TEMP/formal-bin" >> "$GITHUB_PATH"
        folder=${XDG_CACHE_HOME:-$HOME/.cache}
        if [[ $RUNNER_OS == macOS ]]; then folder=$HOME/Library/Caches; fi
        printf 'cache=%s/formal\nid=%s\n' "$folder" "$(git hash-object "$RUNNER_TEMP/formal-bin/formal")" >> "$GITHUB_OUTPUT"

    # A result is filed under digests of all its inputs, so an older cache is only less useful.
    - name: Restore the results of earlier runs
      id: restore
      if: inputs.cache != 'false'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.build.outputs.cache }}
        key: formal-${{ steps.build.outputs.id }}-${{ github.job }}-${{ inputs.command }}-${{ inputs.lake-package-directory }}-${{ github.sha }}
        restore-keys: |
          formal-${{ steps.build.outputs.id }}-${{ github.job }}-${{ inputs.command }}-${{ inputs.lake-package-directory }}-
          formal-${{ steps.build.outputs.id }}-

    # Inputs reach the scripts as variables, so that none is ever read as shell code.
    - name: Compare the promises
      id: diff
      if: inputs.diff-base != ''
      shell: bash
      env:
        ROOT: ${{ inputs.lake-package-directory }}
        BASE: ${{ inputs.diff-base }}
        APPROVED: ${{ inputs.approved }}
      run: |
        file=$(mktemp "$RUNNER_TEMP/formal-diff.XXXXXX")
        status=0
        formal diff --root "$ROOT" --merge-base --approved "$APPROVED" --format markdown -- "$BASE" > "$file" || status=$?
        tee -a "$GITHUB_STEP_SUMMARY" < "$file"
        printf 'status=%s\nfile=%s\n' "$status" "$file" >> "$GITHUB_OUTPUT"

    - name: Audit
      id: audit
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ROOT: ${{ inputs.lake-package-directory }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        HTML_FILE: ${{ inputs.html-file }}
        DIFF_STATUS: ${{ steps.diff.outputs.status }}
        FAIL_ON_DIFF: ${{ inputs.fail-on-diff }}
      run: |
        if [[ $COMMAND != check && $COMMAND != scan ]]; then
          echo "::error::the input 'command' must be check or scan"
          exit 2
        fi
        read -r -a words <<< "$COMMAND ${ARGS//$'\n'/ }"
        worst=0
        audit() {
          local status=0
          formal "${words[@]}" --root "$ROOT" "$@" || status=$?
          worst=$((status > worst ? status : worst))
        }
        audit --format github
        if [[ -n $SARIF_FILE && $worst -lt 2 ]]; then audit --quiet --format sarif > "$SARIF_FILE"; fi
        if [[ -n $HTML_FILE && $worst -lt 2 ]]; then audit --quiet --format html > "$HTML_FILE"; fi
        echo "status=$worst" >> "$GITHUB_OUTPUT"
        if [[ ${DIFF_STATUS:-0} -gt 1 || ( $DIFF_STATUS == 1 && $FAIL_ON_DIFF != false ) ]]; then
          echo "::error::formal diff exited $DIFF_STATUS; see the step before this one"
          worst=$((DIFF_STATUS > worst ? DIFF_STATUS : worst))
        fi
        exit "$worst"

    # Also after findings, which fail the step before.
    - name: Save the results
      if: ${{ !cancelled() && steps.restore.outcome == 'success' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.build.outputs.cache }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
