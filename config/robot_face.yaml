# The joints of urdf/head.urdf. Copy this file for a robot of your own, and pass it as `map:=`.
#
# A joint's position is `rest` plus each input times its gain, kept within `limits` and `max_speed` (per second).
# Inputs from 0 to 1: AU01 to AU45, each also as AU12_left or AU12_right; ARKit's shapes, such as mouthPucker;
#                     and the expressions' scores, such as expression_happiness.
# Inputs in radians:  head_yaw, head_pitch, head_roll, gaze_yaw and gaze_pitch: left, up, and to the left shoulder.
# Sides are the robot's own. docs/robot-face.md lists every input.

mirror: true  # move as the person's mirror image: their left wink closes the robot's right eye

joints:
  neck_yaw:          {gains: {head_yaw: 1}, rest: 0, limits: [-0.9, 0.9], max_speed: 3}
  neck_pitch:        {gains: {head_pitch: 1}, rest: 0, limits: [-0.5, 0.5], max_speed: 3}
  neck_roll:         {gains: {head_roll: 1}, rest: 0, limits: [-0.5, 0.5], max_speed: 3}
  eyes_yaw:          {gains: {gaze_yaw: 1}, rest: 0, limits: [-0.6, 0.6], max_speed: 6}
  eyes_pitch:        {gains: {gaze_pitch: 1}, rest: 0, limits: [-0.4, 0.4], max_speed: 6}

  left_lid:          {gains: {AU43_left: 1.5, eyeLookDownLeft: 0.45, AU07_left: 0.2, AU05_left: -0.4}, rest: 0, limits: [-0.3, 1.3], max_speed: 20}
  right_lid:         {gains: {AU43_right: 1.5, eyeLookDownRight: 0.45, AU07_right: 0.2, AU05_right: -0.4}, rest: 0, limits: [-0.3, 1.3], max_speed: 20}
  left_lower_lid:    {gains: {AU07_left: 0.6, AU06_left: 0.3}, rest: 0, limits: [0, 0.6], max_speed: 6}
  right_lower_lid:   {gains: {AU07_right: 0.6, AU06_right: 0.3}, rest: 0, limits: [0, 0.6], max_speed: 6}
  left_brow_lift:    {gains: {AU01: 0.008, AU02_left: 0.01, AU04_left: -0.008}, rest: 0, limits: [-0.008, 0.018], max_speed: 0.1}
  right_brow_lift:   {gains: {AU01: 0.008, AU02_right: 0.01, AU04_right: -0.008}, rest: 0, limits: [-0.008, 0.018], max_speed: 0.1}
  left_brow_tilt:    {gains: {AU01: 0.6, AU02_left: -0.45, AU04_left: -0.5}, rest: 0, limits: [-0.5, 0.5], max_speed: 4}
  right_brow_tilt:   {gains: {AU01: 0.6, AU02_right: -0.45, AU04_right: -0.5}, rest: 0, limits: [-0.5, 0.5], max_speed: 4}
  left_cheek:        {gains: {AU06_left: 0.012, AU12_left: 0.004}, rest: 0, limits: [0, 0.012], max_speed: 0.1}
  right_cheek:       {gains: {AU06_right: 0.012, AU12_right: 0.004}, rest: 0, limits: [0, 0.012], max_speed: 0.1}
  cheek_puff:        {gains: {cheekPuff: 0.02}, rest: 0, limits: [0, 0.02], max_speed: 0.15}
  left_sneer:        {gains: {AU09_left: 0.01, AU10_left: 0.01}, rest: 0, limits: [0, 0.01], max_speed: 0.1}
  right_sneer:       {gains: {AU09_right: 0.01, AU10_right: 0.01}, rest: 0, limits: [0, 0.01], max_speed: 0.1}

  left_lip_corner:   {gains: {AU12_left: 0.8, AU15_left: -0.7}, rest: 0, limits: [-0.6, 0.7], max_speed: 5}
  right_lip_corner:  {gains: {AU12_right: 0.8, AU15_right: -0.7}, rest: 0, limits: [-0.6, 0.7], max_speed: 5}
  left_lip_stretch:  {gains: {AU20_left: 0.012, AU14_left: 0.008, AU18: -0.018, AU22: -0.012}, rest: 0, limits: [-0.018, 0.012], max_speed: 0.15}
  right_lip_stretch: {gains: {AU20_right: 0.012, AU14_right: 0.008, AU18: -0.018, AU22: -0.012}, rest: 0, limits: [-0.018, 0.012], max_speed: 0.15}
  pucker:            {gains: {AU18: 0.016, AU22: 0.016}, rest: 0, limits: [0, 0.016], max_speed: 0.15}
  lip_press:         {gains: {AU24: 0.004, AU23: 0.003, AU28: 0.005}, rest: 0, limits: [0, 0.005], max_speed: 0.05}
  chin_raise:        {gains: {AU17: 0.008, AU16: -0.005}, rest: 0, limits: [-0.005, 0.008], max_speed: 0.1}
  mouth_shift:       {gains: {mouthLeft: 0.018, mouthRight: -0.018}, rest: 0, limits: [-0.018, 0.018], max_speed: 0.15}
  jaw_shift:         {gains: {jawLeft: 0.012, jawRight: -0.012}, rest: 0, limits: [-0.012, 0.012], max_speed: 0.1}
  jaw:               {gains: {AU25: 0.1, jawOpen: 0.24}, rest: 0, limits: [0, 0.3], max_speed: 2.5}
