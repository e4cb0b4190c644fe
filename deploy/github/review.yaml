# Copy to .github/workflows/. docs/review.md explains the flow and the two kubeconfigs.
name: installer
# The apply job finds the run of its own pull request by this title.
run-name: ${{ github.event.number && format('pull request {0} into {1}', github.event.number, github.base_ref) || 'apply the default branch' }}
on:
  workflow_dispatch:
  pull_request:
    types: [opened, synchronize, reopened, closed]
permissions: {}
env:
  # Where your archive from "make dist" is, and its checksum.
  ARCHIVE: https://downloads.example.com/installer_v1.0.0_linux_amd64.tar.gz
  ARCHIVE_SHA256: replace-with-the-line-from-checksums.txt
  ARTIFACT: plan-${{ github.event.pull_request.head.sha }}
  GH_TOKEN: ${{ github.token }}
jobs:
  plan:
    if: github.event_name == 'pull_request' && github.event.action != 'closed' && github.base_ref == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions: {contents: read, pull-requests: write}
    steps:
    - uses: actions/checkout@v4
    - &setup
      name: Get the installer and the kubeconfig
      env:
        CONTENT: ${{ secrets.KUBECONFIG }}
      run: |
        cd "$RUNNER_TEMP"
        curl --fail --location --output installer.tar.gz "$ARCHIVE"
        echo "$ARCHIVE_SHA256  installer.tar.gz" | sha256sum --check
        tar -xzf installer.tar.gz installer
        echo "$CONTENT" > kubeconfig
        echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
        echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
    - id: pins
      run: installer pin -c installer.yaml --check
    - id: plan
      run: installer plan -c installer.yaml -o markdown --out plan.json > plan.md
    - name: Comment, also on a plan with errors
      if: ${{ !cancelled() && hashFiles('plan.md') != '' }}
      run: test ! -s plan.md || gh pr comment ${{ github.event.number }} --body-file plan.md
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ env.ARTIFACT }}
        path: plan.json

  apply:
    if: github.event.pull_request.merged && github.base_ref == github.event.repository.default_branch
    runs-on: ubuntu-latest
    # This environment's own KUBECONFIG may write, and takes the place of the repository's.
    environment: production
    concurrency: installer-production
    permissions: {contents: read, actions: read}
    steps:
    - uses: actions/checkout@v4
    - *setup
    - id: approved
      name: Get the plan that this pull request made for its last commit
      env:
        COMMIT: ${{ github.event.pull_request.head.sha }}
        BRANCH: ${{ github.head_ref }}
        TITLE: "pull request ${{ github.event.number }} into ${{ github.base_ref }}"
        MERGED: ${{ github.event.pull_request.merged_at }}
      run: |
        run=$(gh run list --workflow "$GITHUB_WORKFLOW" --event pull_request --status success --commit "$COMMIT" --branch "$BRANCH" \
          --json databaseId,displayTitle,updatedAt |
          jq 'map(select(.displayTitle == env.TITLE and .updatedAt <= env.MERGED)) | max_by(.updatedAt).databaseId // empty')
        test -n "$run" || { echo "commit $COMMIT had no successful plan when it was merged" >&2; exit 1; }
        gh run download "$run" --name "$ARTIFACT" --dir "$RUNNER_TEMP/approved"
    - id: apply
      run: installer apply -c installer.yaml --plan "$RUNNER_TEMP/approved/plan.json"

  # A plan is outdated once another pull request has changed the same release. These two jobs then plan the default branch
  # as it is, and apply that after a person has read it. "Run workflow" starts them at any time.
  plan-again:
    needs: apply
    if: ${{ !cancelled() && (needs.apply.result == 'failure' || needs.apply.result == 'cancelled' || github.event_name == 'workflow_dispatch') }}
    runs-on: ubuntu-latest
    permissions: {contents: read}
    outputs:
      commit: ${{ steps.checkout.outputs.commit }}
    steps:
    - id: checkout
      uses: actions/checkout@v4
      with:
        ref: ${{ github.event.repository.default_branch }}
    - *setup
    - id: plan-again
      run: installer plan -c installer.yaml -o markdown --out plan.json >> "$GITHUB_STEP_SUMMARY"
    - uses: actions/upload-artifact@v4
      with:
        name: plan-again
        path: plan.json
        overwrite: true

  apply-again:
    needs: plan-again
    if: ${{ !cancelled() && needs.plan-again.result == 'success' }}
    runs-on: ubuntu-latest
    # Give this environment required reviewers, and the KUBECONFIG that may write. Without that secret the job can only read.
    environment: production-reviewed
    concurrency: installer-production
    permissions: {contents: read}
    steps:
    - uses: actions/checkout@v4
      with:
        ref: ${{ needs.plan-again.outputs.commit }}
    - *setup
    - uses: actions/download-artifact@v4
      with:
        name: plan-again
        path: ${{ runner.temp }}/approved
    - id: apply-again
      run: installer apply -c installer.yaml --plan "$RUNNER_TEMP/approved/plan.json"
