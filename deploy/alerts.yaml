# Example Prometheus rules. Scrape the daemon's and the watchdog's pods on the port named http, also while they are not Ready.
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
- name: staged-installer-watchdog
  rules:
  - alert: WebhookDown
    expr: max by (server) (installer_webhook_answers == bool 0) == 1
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.server }} does not answer, and the watchdog has not cured it; see its Events, or run installer doctor."
  - alert: WebhookRepaired
    expr: sum by (server) (installer_repairs_total unless installer_repairs_total offset 1h or increase(installer_repairs_total[1h])) > 0
    labels: {severity: info}
    annotations:
      summary: "The watchdog has run a repair of {{ $labels.server }}; its Events say why."
  - alert: WebhookSlow
    expr: min by (object, webhook) (installer_webhook_probe_duration_seconds) > 2
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "A probe of webhook {{ $labels.webhook }} takes more than 2 s."
  - alert: WebhookCertificateEnding
    expr: min by (server) (installer_webhook_certificate_expiry_timestamp_seconds) - time() < 12 * 3600
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: "A certificate of {{ $labels.server }} ends within 12 hours."
  - alert: WatchdogNotProbing
    expr: time() - max(installer_watchdog_last_round_timestamp_seconds) > 600
    labels: {severity: critical}
    annotations:
      summary: No watchdog has finished a round of probes for 10 minutes.
