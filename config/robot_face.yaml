# The joints of urdf/head.urdf. Copy this file for a robot of your own, and pass it as `map:=`.
#
# A joint's position is `rest` plus each input times its gain, kept within `limits` and `max_speed` (per second).
# Inputs: AU01 to AU45, each also as AU12_left or AU12_right, from 0 to 1;
#         head_yaw, head_pitch, head_roll, gaze_yaw and gaze_pitch in radians: left, up, and to the left shoulder.
# Sides are the robot's own.

mirror: true  # move as the person's mirror image: their left wink closes the robot's right eye

joints:
  neck_yaw:         {gains: {head_yaw: 1},    rest: 0, limits: [-0.9, 0.9],   max_speed: 3}
  neck_pitch:       {gains: {head_pitch: 1},  rest: 0, limits: [-0.5, 0.5],   max_speed: 3}
  neck_roll:        {gains: {head_roll: 1},   rest: 0, limits: [-0.5, 0.5],   max_speed: 3}
  eyes_yaw:         {gains: {gaze_yaw: 1.3},  rest: 0, limits: [-0.6, 0.6],   max_speed: 6}
  eyes_pitch:       {gains: {gaze_pitch: 1.3}, rest: 0, limits: [-0.4, 0.4],  max_speed: 6}
  left_lid:         {gains: {AU43_left: 1.5, AU07: 0.4, AU05: -0.4},  rest: 0, limits: [-0.3, 1.3], max_speed: 20}
  right_lid:        {gains: {AU43_right: 1.5, AU07: 0.4, AU05: -0.4}, rest: 0, limits: [-0.3, 1.3], max_speed: 20}
  left_brow_lift:   {gains: {AU01: 0.008, AU02_left: 0.01, AU04: -0.008},  rest: 0, limits: [-0.008, 0.018], max_speed: 0.1}
  right_brow_lift:  {gains: {AU01: 0.008, AU02_right: 0.01, AU04: -0.008}, rest: 0, limits: [-0.008, 0.018], max_speed: 0.1}
  left_brow_tilt:   {gains: {AU01: 0.45, AU02_left: -0.3, AU04: -0.4},  rest: 0, limits: [-0.5, 0.5], max_speed: 4}
  right_brow_tilt:  {gains: {AU01: 0.45, AU02_right: -0.3, AU04: -0.4}, rest: 0, limits: [-0.5, 0.5], max_speed: 4}
  left_lip_corner:  {gains: {AU12_left: 0.8, AU15: -0.7},  rest: 0, limits: [-0.6, 0.7], max_speed: 5}
  right_lip_corner: {gains: {AU12_right: 0.8, AU15: -0.7}, rest: 0, limits: [-0.6, 0.7], max_speed: 5}
  jaw:              {gains: {AU25: 0.05, AU26: 0.13, AU27: 0.14}, rest: 0, limits: [0, 0.3], max_speed: 2.5}
