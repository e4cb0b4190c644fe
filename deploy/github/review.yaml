# Copy to .github/workflows/. docs/review.md explains the flow and the two kubeconfigs.
name: installer
# The apply job finds the run of its own pull request by this title.
run-name: "pull request ${{ github.event.number }} into ${{ github.base_ref }}"
on:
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
    if: github.event.action != 'closed' && github.base_ref == github.event.repository.default_branch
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
