# Train in the simulation, but expect a robot that is not quite where it should be.
system:
  kind: vacuum
randomize:
  noise: [0, 0.5]
  noise_scale: {robot_x: 1, robot_y: 1}
  noise_whole: true
  slip: [0, 0.2]
