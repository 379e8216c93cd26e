# A ROS 1 base that move_base drives to marks; a person resets it. See docs/ros.md.
system:
  kind: ros
  url: ws://127.0.0.1:9090
  ros: 1
  horizon: 10
  goal_timeout: 60s
  sources:
    odom: {topic: /odom, type: nav_msgs/Odometry}
    scan: {topic: /scan, type: sensor_msgs/LaserScan}
    bumper: {topic: /bumper, type: std_msgs/Bool, on_change: true}
  observation:
    - {name: x, field: odom.pose.pose.position.x, min: -2, max: 2}
    - {name: y, field: odom.pose.pose.position.y, min: -2, max: 2}
    - {name: yaw, field: odom.pose.pose.orientation, reduce: yaw, min: -3.15, max: 3.15}
  measurements:
    - {name: gap, field: scan.ranges, reduce: min, if_null: 3.5, offset: -0.15}
  margin: gap
  failures:
    - {name: bumped, risk: 10, field: bumper.data}
    - {name: gave_up, risk: 3, field: goal.aborted}
    - {name: too_slow, field: goal.timed_out}
  actions:
    - {name: east, features: [1, 0], values: {x: 1, y: 0, yaw: 0}}
    - {name: north, features: [0, 1], values: {x: 0, y: 1, yaw: 1.57}}
    - {name: home, features: [0, 0], values: {x: 0, y: 0, yaw: 0}}
  step:
    - goal: /move_base
      type: move_base_msgs/MoveBase
      message:
        target_pose:
          header: {frame_id: odom}
          pose: {position: {x: $x, y: $y}, orientation: quaternion($yaw)}
  stop:
    - {publish: /cmd_vel, type: geometry_msgs/Twist}
safety:
  geofence: {x: [-2, 2], y: [-2, 2]}
  targets: [x, y]
