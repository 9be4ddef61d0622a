# SPDX-License-Identifier: GPL-2.0-or-later
#
# Example alerts on the metrics of "cmdrec-dump --live --format prometheus", written each minute to
# cmdrec.prom for node_exporter's textfile collector. Copy this file, and list it under rule_files.
#
# None is on cmdrec_commands_total{outcome="error"}: a healthy boot has errors, from refused probes.
groups:
  - name: cmdrec-disks
    rules:
      - alert: CmdrecDiskStalled
        expr: cmdrec_stall_seconds > 30
        labels:
          severity: critical
        annotations:
          summary: 'I/O hangs on {{ $labels.device }} of {{ $labels.instance }} ({{ $labels.reason }})'

      - alert: CmdrecCommandStuck
        expr: cmdrec_stuck_commands > 0 and cmdrec_oldest_in_flight_seconds > 30 unless cmdrec_stalled == 1
        labels:
          severity: critical
        annotations:
          summary: 'A command hangs on {{ $labels.device }} of {{ $labels.instance }}'

      # increase() alone would miss a disk whose errors came before its first scrape.
      - alert: CmdrecDriveFailing
        expr: |
          (
            increase(cmdrec_errors_total{class=~"medium|hardware"}[1h]) > 0
            or (
              cmdrec_errors_total{class=~"medium|hardware"} > 0
              unless cmdrec_errors_total offset 1h
            )
          )
          * on (job, instance, id, device, path) group_left (model, serial) cmdrec_device_info
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.device }} of {{ $labels.instance }}, serial {{ $labels.serial }}, has {{ $labels.class }} errors'

      - alert: CmdrecIncident
        expr: time() - cmdrec_last_incident_timestamp_seconds < 900
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.device }} of {{ $labels.instance }} had an incident: run cmdrec-dump --triage'

      - alert: CmdrecIncidentsOnManyHosts
        expr: count(count by (instance) (time() - cmdrec_last_incident_timestamp_seconds < 300)) >= 3
        labels:
          severity: critical
        annotations:
          summary: '{{ $value }} hosts have storage trouble at once: look at what they share'

  # Without these, silence could mean that nobody is looking.
  - name: cmdrec-recorder
    rules:
      - alert: CmdrecNotRecording
        expr: cmdrec_recording == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'cmdrec is not recording on {{ $labels.instance }}'

      # Not on stacks, nor on cmdrec_missing_hooks: some kernels never have those.
      - alert: CmdrecCrippled
        expr: cmdrec_lacking{what!="stacks"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'cmdrec on {{ $labels.instance }} lacks a {{ $labels.what }}: see /proc/cmdrec/status'

      - alert: CmdrecDisksUnwatched
        expr: cmdrec_unwatched_disks > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: 'Trouble could go unseen on {{ $labels.instance }}: cmdrec-dump --triage says where'

      - alert: CmdrecLosingRecords
        expr: increase(cmdrec_losses_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: 'cmdrec on {{ $labels.instance }} loses records ({{ $labels.kind }})'

      # The file stays as it was if the module is unloaded, or if the disk that it is on hangs.
      - alert: CmdrecMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?cmdrec.prom"} > 300
        labels:
          severity: warning
        annotations:
          summary: 'The metrics of cmdrec on {{ $labels.instance }} are no longer written'
