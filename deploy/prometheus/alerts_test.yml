# promtool test rules alerts_test.yml
# A check without exp_alerts means that nothing may fire.
rule_files: [alerts.yml]
evaluation_interval: 15s

tests:
  - name: a daemon that stays down, but not a restart
    interval: 15s
    input_series:
      - {series: 'up{instance="rover",job="horde"}', values: 1x4 0x1 1x9 0x20}
    alert_rule_test:
      - {alertname: HordeDown, eval_time: 90s}
      - alertname: HordeDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: rover, severity: critical, job: horde}
            exp_annotations: {summary: "The daemon on rover does not answer."}

  - name: a silent robot, but not a reconnect
    interval: 15s
    input_series:
      - {series: 'horde_ready{instance="rover"}', values: 1x3 0 1x9 0x20}
    alert_rule_test:
      - {alertname: HordeRobotSilent, eval_time: 1m}
      - alertname: HordeRobotSilent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: rover, severity: critical}
            exp_annotations: {summary: "rover sends no frames. Check its power and cable."}

  - name: a lively sensor that sticks, but not a resting bumper or one that stays lively
    interval: 15s
    input_series:
      - {series: 'horde_reading{instance="rover",sensor="ir"}', values: 1x160 7x400}
      - {series: 'horde_reading_min{instance="rover",sensor="ir"}', values: 1x160 7x400}
      - {series: 'horde_reading_max{instance="rover",sensor="ir"}', values: 9x160 7x400}
      - {series: 'horde_reading{instance="rover",sensor="bump"}', values: 0x561}
      - {series: 'horde_reading_min{instance="rover",sensor="bump"}', values: 0x561}
      - {series: 'horde_reading_max{instance="rover",sensor="bump"}', values: 0x80 1x20 0x459}
      - {series: 'horde_reading{instance="rover",sensor="gyro"}', values: 1x561}
      - {series: 'horde_reading_min{instance="rover",sensor="gyro"}', values: 1x561}
      - {series: 'horde_reading_max{instance="rover",sensor="gyro"}', values: 9x561}
    alert_rule_test:
      - {alertname: HordeSensorStuck, eval_time: 43m}
      - alertname: HordeSensorStuck
        eval_time: 47m
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning, sensor: ir}
            exp_annotations: {summary: "ir on rover used to change all the time, and has read 7 for 5 minutes."}
      - alertname: HordeSensorStuck
        eval_time: 2h
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning, sensor: ir}
            exp_annotations: {summary: "ir on rover used to change all the time, and has read 7 for 5 minutes."}

  - name: a jam while moving, even with halts, but not a parked robot, even one that is walked past
    interval: 15s
    input_series:
      - {series: 'horde_reading{instance="parked",sensor="wheel"}', values: 1x160 0x400}
      - {series: 'horde_reading_min{instance="parked",sensor="wheel"}', values: 1x160 0x400}
      - {series: 'horde_reading_max{instance="parked",sensor="wheel"}', values: 9x160 0x400}
      - {series: 'horde_still{instance="parked"}', values: 0x160 1x30 0x2 1x366}
      - {series: 'horde_reading{instance="moving",sensor="wheel"}', values: 1x160 0x400}
      - {series: 'horde_reading_min{instance="moving",sensor="wheel"}', values: 1x160 0x400}
      - {series: 'horde_reading_max{instance="moving",sensor="wheel"}', values: 9x160 0x400}
      - {series: 'horde_still{instance="moving"}', values: 0x180 1x4 0x375}
      - {series: 'horde_reading{instance="leaves",sensor="wheel"}', values: 1x160 0x400}
      - {series: 'horde_reading_min{instance="leaves",sensor="wheel"}', values: 1x160 0x400}
      - {series: 'horde_reading_max{instance="leaves",sensor="wheel"}', values: 9x160 0x400}
      - {series: 'horde_still{instance="leaves"}', values: 0x160 1x79 0x320}
    alert_rule_test:
      - {alertname: HordeSensorStuck, eval_time: 43m}
      - alertname: HordeSensorStuck
        eval_time: 46m
        exp_alerts:
          - exp_labels: {instance: moving, severity: warning, sensor: wheel}
            exp_annotations: {summary: "wheel on moving used to change all the time, and has read 0 for 5 minutes."}
      - alertname: HordeSensorStuck
        eval_time: 48m30s
        exp_alerts:
          - exp_labels: {instance: moving, severity: warning, sensor: wheel}
            exp_annotations: {summary: "wheel on moving used to change all the time, and has read 0 for 5 minutes."}
      - alertname: HordeSensorStuck
        eval_time: 64m
        exp_alerts:
          - exp_labels: {instance: moving, severity: warning, sensor: wheel}
            exp_annotations: {summary: "wheel on moving used to change all the time, and has read 0 for 5 minutes."}
          - exp_labels: {instance: leaves, severity: warning, sensor: wheel}
            exp_annotations: {summary: "wheel on leaves used to change all the time, and has read 0 for 5 minutes."}

  - name: surprise that lasts, but not a spike
    interval: 15s
    input_series:
      - {series: 'horde_question_surprise{instance="rover",question="soon"}', values: 0x3 5x3 0x7 2x20}
      - {series: 'horde_sensor_surprise{instance="rover",sensor="ir"}', values: 0x3 5x3 0x7 2x20}
    alert_rule_test:
      - {alertname: HordeSustainedSurprise, eval_time: 105s}
      - {alertname: HordeSensorSurprise, eval_time: 105s}
      - alertname: HordeSustainedSurprise
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning, question: soon}
            exp_annotations: {summary: "On rover, what soon asks about no longer behaves as it did."}
      - alertname: HordeSensorSurprise
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning, sensor: ir}
            exp_annotations: {summary: "ir on rover no longer behaves as it did."}

  - name: a quarantine
    interval: 15s
    input_series:
      - {series: 'horde_gvfs_quarantined{instance="rover"}', values: 0x7 3x8}
    alert_rule_test:
      - {alertname: HordeGVFQuarantined, eval_time: 1m}
      - alertname: HordeGVFQuarantined
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning}
            exp_annotations: {summary: "GVFs on rover diverged and are withheld: 3. horde_gvf_quarantined names them."}

  - name: many overruns, but not a few
    interval: 15s
    input_series:
      - {series: 'horde_steps_total{instance="rover"}', values: 0+1000x121}
      - {series: 'horde_frames_dropped_total{instance="rover"}', values: 0x121}
      - {series: 'horde_overruns_total{instance="rover"}', values: 0+1x60 110+50x60}
    alert_rule_test:
      - {alertname: HordeOverruns, eval_time: 14m}
      - alertname: HordeOverruns
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning}
            exp_annotations: {summary: "rover cannot keep up with its frames. Ask fewer questions or lengthen the period."}

  - name: failures, until they are mended
    interval: 15s
    input_series:
      - {series: 'horde_checkpoint_failing{instance="rover"}', values: 0x3 1x11 0x8}
      - {series: 'horde_recording_failing{instance="rover"}', values: 0x3 1x11 0x8}
      - {series: 'horde_reload_failing{instance="rover"}', values: 0x3 1x11 0x8}
    alert_rule_test:
      - alertname: HordeCheckpointFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: rover, severity: critical}
            exp_annotations: {summary: "rover cannot save what it learns. Check its disk."}
      - alertname: HordeRecordingFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning}
            exp_annotations: {summary: "rover cannot record its frames. Check its disk."}
      - alertname: HordeReloadFailed
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: rover, severity: warning}
            exp_annotations: {summary: "rover refused its new config and runs the old one. Its log says why."}
      - {alertname: HordeCheckpointFailing, eval_time: 5m}
      - {alertname: HordeRecordingFailing, eval_time: 5m}
      - {alertname: HordeReloadFailed, eval_time: 5m}

  - name: predictions left out
    interval: 15s
    input_series:
      - {series: 'horde_predictions_over_limit{instance="rover"}', values: 0x7 500x8}
    alert_rule_test:
      - {alertname: HordePredictionsOverLimit, eval_time: 1m}
      - alertname: HordePredictionsOverLimit
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: rover, severity: info}
            exp_annotations: {summary: "500 predictions on rover are not exported. Choose some with export.include."}

  - name: a warning that misses events, beside ones that are good, seldom tried or new
    interval: 1m
    input_series:
      - {series: 'horde_warning_events_total{instance="rover", warning="blind"}', values: 0+10x60}
      - {series: 'horde_warning_caught_total{instance="rover", warning="blind"}', values: 0+5x60}
      - {series: 'horde_warning_learning{instance="rover", warning="blind"}', values: 0x60}
      - {series: 'horde_warning_catch_ratio{instance="rover", warning="blind"}', values: 0.95x60}
      - {series: 'horde_warning_scored_seconds_total{instance="rover", warning="blind"}', values: 0+60x60}
      - {series: 'horde_warning_events_total{instance="rover", warning="good"}', values: 0+10x60}
      - {series: 'horde_warning_caught_total{instance="rover", warning="good"}', values: 0+9x60}
      - {series: 'horde_warning_learning{instance="rover", warning="good"}', values: 0x60}
      - {series: 'horde_warning_catch_ratio{instance="rover", warning="good"}', values: 0.95x60}
      - {series: 'horde_warning_scored_seconds_total{instance="rover", warning="good"}', values: 0+60x60}
      - {series: 'horde_warning_events_total{instance="rover", warning="seldom"}', values: 0+0.5x60}
      - {series: 'horde_warning_caught_total{instance="rover", warning="seldom"}', values: 0x60}
      - {series: 'horde_warning_learning{instance="rover", warning="seldom"}', values: 0x60}
      - {series: 'horde_warning_catch_ratio{instance="rover", warning="seldom"}', values: 0.95x60}
      - {series: 'horde_warning_scored_seconds_total{instance="rover", warning="seldom"}', values: 0+60x60}
      - {series: 'horde_warning_events_total{instance="rover", warning="new"}', values: 0+10x60}
      - {series: 'horde_warning_caught_total{instance="rover", warning="new"}', values: 0+5x60}
      - {series: 'horde_warning_learning{instance="rover", warning="new"}', values: 1x20 0x40}
      - {series: 'horde_warning_catch_ratio{instance="rover", warning="new"}', values: 0.95x60}
      - {series: 'horde_warning_scored_seconds_total{instance="rover", warning="new"}', values: 0+60x60}
    alert_rule_test:
      - {alertname: HordeWarningMissesEvents, eval_time: 10m}
      - alertname: HordeWarningMissesEvents
        eval_time: 40m
        exp_alerts:
          - exp_labels: {instance: rover, warning: blind, severity: warning}
            exp_annotations: {summary: "blind on rover caught only 50% of the last half hour's events."}

  - name: a warning that is mostly on, beside a good one and one on a robot that hardly moves
    interval: 1m
    input_series:
      - {series: 'horde_warning_on_seconds_total{instance="rover", warning="jumpy"}', values: 0+45x60}
      - {series: 'horde_warning_scored_seconds_total{instance="rover", warning="jumpy"}', values: 0+60x60}
      - {series: 'horde_warning_on_seconds_total{instance="rover", warning="good"}', values: 0+10x60}
      - {series: 'horde_warning_scored_seconds_total{instance="rover", warning="good"}', values: 0+60x60}
      - {series: 'horde_warning_on_seconds_total{instance="rover", warning="parked"}', values: 0+1x60}
      - {series: 'horde_warning_scored_seconds_total{instance="rover", warning="parked"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: HordeWarningMostlyOn, eval_time: 10m}
      - alertname: HordeWarningMostlyOn
        eval_time: 40m
        exp_alerts:
          - exp_labels: {instance: rover, warning: jumpy, severity: warning}
            exp_annotations: {summary: "jumpy on rover is on 75% of the time. Lower its catch, or add a sensor that sees the event coming."}
