# A ROS 2 base that is steered by velocity, and driven to its start by Nav2. See docs/ros.md.
system:
  kind: ros
  url: ws://127.0.0.1:9090
  ros: 2
  period: 200ms
  horizon: 100
  sources:
    odom: {topic: /odom, type: nav_msgs/msg/Odometry}
    scan: {topic: /scan, type: sensor_msgs/msg/LaserScan}
  observation:
    - {name: x, field: odom.pose.pose.position.x, min: -2, max: 2}
    - {name: y, field: odom.pose.pose.position.y, min: -2, max: 2}
    - {name: yaw, field: odom.pose.pose.orientation, reduce: yaw, min: -3.15, max: 3.15}
    - {name: ahead, field: "scan.ranges[-30:30]", reduce: min, if_null: 3.5, min: 0, max: 3.5}
  measurements:
    - {name: gap, field: scan.ranges, reduce: min, if_null: 3.5, offset: -0.25}
  margin: gap
  failures:
    - {name: too_close, risk: 10, field: scan.ranges, reduce: min, if_null: 3.5, below: 0.25}
  box:
    - {name: speed, min: -0.2, max: 0.2}
    - {name: turn, min: -1, max: 1}
  step:
    - publish: /cmd_vel
      type: geometry_msgs/msg/TwistStamped
      message: {twist: {linear: {x: $speed}, angular: {z: $turn}}}
  start:
    - {name: start_x, min: -1, max: 1}
  reset:
    - goal: /navigate_to_pose
      type: nav2_msgs/action/NavigateToPose
      message:
        pose:
          header: {frame_id: odom}
          pose: {position: {x: $start_x}, orientation: quaternion(0)}
safety:
  geofence: {x: [-2, 2], y: [-2, 2]}
