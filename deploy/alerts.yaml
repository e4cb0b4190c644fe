# Example Prometheus rules. Scrape the daemon's pods on the port named http, also while they are not Ready.
groups:
- name: staged-installer
  rules:
  - alert: InstallerReleaseNotReady
    expr: max by (release) (installer_release_ready) == 0
    for: 15m
    annotations:
      summary: "Release {{ $labels.release }} is not as its config says; see installer status."
  - alert: InstallerConfigInvalid
    expr: min(installer_config_valid) == 0
    for: 15m
    annotations:
      summary: The config or a source cannot be read; the last good revision stays in force.
  - alert: InstallerFieldContested
    expr: max by (release) (installer_contested_fields) > 0
    annotations:
      summary: "Another controller keeps rewriting a field of release {{ $labels.release }}."
  - alert: InstallerHasNoLeader
    expr: absent(installer_leader == 1)
    for: 10m
    annotations:
      summary: No installer pod leads, so drift may go unrepaired.
