# A simulated two-wheeled robot that wanders in a furnished room, and bumps into something about ten times
# a minute. It learns to see the bumps coming in its range finders.
#
#   horde run --config configs/room.yaml
#
# docs/simulator.md describes the robot.

source:
  url: sim://room
  period: 20ms
  time: {column: millis, unit: ms}

sensors:
  # Millimetres. With no echo they read 8190.
  range_left: {range: [0, 4000]}
  range_front: {range: [0, 4000]}
  range_right: {range: [0, 4000]}
  bump_left: {range: [0, 1]}
  bump_right: {range: [0, 1]}
  # Encoder counts in a step. Full speed is about 79.
  wheel_left: {field: encoder_left, wrap: 65536, range: [-80, 80]}
  wheel_right: {field: encoder_right, wrap: 65536, range: [-80, 80]}
  # Percent of full power.
  motor_left: {range: [-100, 100]}
  motor_right: {range: [-100, 100]}

warnings:
  - {name: near, of: bump_left or bump_right, within: 600ms}

questions:
  - name: bump_soon
    chance: bump_left or bump_right
    horizon: 500ms
  - name: seconds_to_bump
    time_until: bump_left or bump_right
  - name: soon
    average: all
    horizon: [100ms, 500ms, 2s, 8s]

# Uncomment this to turn away before the bump.
# control:
#   reflexes:
#     - {name: avoid, when: warning("near"), send: veer}
#   resume: go
