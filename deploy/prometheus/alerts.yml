groups:
  - name: horde
    rules:
      - alert: HordeDown
        expr: up{job="horde"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The daemon on {{ $labels.instance }} does not answer."

      - alert: HordeRobotSilent
        expr: horde_ready == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} sends no frames. Check its power and cable."

      # A bumper may rest for hours, so this takes only sensors that used to change all the time.
      # It fires for as long as the sensor stays flat, up to about half a day, unless the robot is parked.
      # Parked is "mostly at rest", since someone who walks past moves the range finders and not the wheels.
      - alert: HordeSensorStuck
        expr: |
          max_over_time(horde_reading_max[5m]) == min_over_time(horde_reading_min[5m])
          and horde_reading
          and max_over_time(horde:reading_changing:ratio30m[12h]) > 0.9
          unless ignoring (sensor) avg_over_time(horde_still[5m]) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.sensor }} on {{ $labels.instance }} used to change all the time, and has read {{ $value }} for 5 minutes."

      - alert: HordeSustainedSurprise
        expr: horde_question_surprise >= 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "On {{ $labels.instance }}, what {{ $labels.question }} asks about no longer behaves as it did."

      - alert: HordeSensorSurprise
        expr: horde_sensor_surprise >= 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.sensor }} on {{ $labels.instance }} no longer behaves as it did."

      - alert: HordeGVFQuarantined
        expr: horde_gvfs_quarantined > 0
        labels: {severity: warning}
        annotations:
          summary: "GVFs on {{ $labels.instance }} diverged and are withheld: {{ $value }}. horde_gvf_quarantined names them."

      # A warning is on for a second at a time, which a scrape would mostly miss. These say that it cannot be relied on.
      - alert: HordeWarningMissesEvents
        expr: |
          increase(horde_warning_caught_total[30m]) / increase(horde_warning_events_total[30m]) < horde_warning_catch_ratio - 0.15
          and increase(horde_warning_events_total[30m]) >= 20
          and increase(horde_warning_scored_seconds_total[30m]) >= 600
          and max_over_time(horde_warning_learning[30m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.warning }} on {{ $labels.instance }} caught only {{ $value | humanizePercentage }} of the last half hour's events."

      - alert: HordeWarningMostlyOn
        expr: |
          increase(horde_warning_on_seconds_total[30m]) / increase(horde_warning_scored_seconds_total[30m]) > 0.5
          and increase(horde_warning_scored_seconds_total[30m]) >= 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.warning }} on {{ $labels.instance }} is on {{ $value | humanizePercentage }} of the time. Lower its catch, or add a sensor that sees the event coming."

      - alert: HordeOverruns
        expr: (rate(horde_overruns_total[5m]) + rate(horde_frames_dropped_total[5m])) / rate(horde_steps_total[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot keep up with its frames. Ask fewer questions or lengthen the period."

      - alert: HordeCheckpointFailing
        expr: horde_checkpoint_failing == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot save what it learns. Check its disk."

      - alert: HordeRecordingFailing
        expr: horde_recording_failing == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot record its frames. Check its disk."

      - alert: HordeReloadFailed
        expr: horde_reload_failing == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new config and runs the old one. Its log says why."

      - alert: HordePredictionsOverLimit
        expr: horde_predictions_over_limit > 0
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} predictions on {{ $labels.instance }} are not exported. Choose some with export.include."

  - name: horde-records
    interval: 1m
    rules:
      # The share of the last 30 minutes in which a sensor was seen to change.
      - record: horde:reading_changing:ratio30m
        expr: sum_over_time((horde_reading_max > bool horde_reading_min)[30m:1m]) / 30
