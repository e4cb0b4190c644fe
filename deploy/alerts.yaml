# Example Prometheus rules. Scrape the daemon's pods on the port named http, also while they are not Ready.
groups:
- name: staged-installer
  rules:
  - alert: InstallerReleaseNotReady
    expr: max by (release) (installer_release_ready) == 0
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: "Release {{ $labels.release }} is not as its config says; see installer status."
  - alert: InstallerConfigInvalid
    expr: min(installer_config_valid) == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The config or a source cannot be read; the last good revision stays in force.
  - alert: InstallerFieldContested
    expr: max by (release) (installer_contested_fields) > 0
    labels: {severity: warning}
    annotations:
      summary: "Another controller keeps rewriting a field of release {{ $labels.release }}."
  - alert: InstallerHasNoLeader
    expr: absent(installer_leader == 1)
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: No installer pod leads, so drift may go unrepaired.
  - alert: InstallerCertificateExpiring
    expr: max by (release) (installer_certificates_expiring) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "A webhook certificate of release {{ $labels.release }} is near its end; see installer status."
