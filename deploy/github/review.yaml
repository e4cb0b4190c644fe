# Copy to .github/workflows/. docs/review.md explains the flow and the two kubeconfigs.
name: installer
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
    if: github.event.action != 'closed'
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
    if: github.event.pull_request.merged
    runs-on: ubuntu-latest
    # This environment's own KUBECONFIG may write, and takes the place of the repository's.
    environment: production
    concurrency: installer-production
    permissions: {contents: read, actions: read}
    steps:
    - uses: actions/checkout@v4
    - *setup
    - name: Get the plan that was approved
      run: gh run download --name "$ARTIFACT"
    - id: apply
      run: installer apply -c installer.yaml --plan plan.json
