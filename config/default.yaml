# Every setting, with its default. A file given as `--settings` or `settings:=` names only what it changes.

landmarks:
  max_faces: null           # the largest ones are measured; null is 4 in a stream and 100 in a still
  min_detection_score: 0.2  # a detection below this is not tried; the mesh and the verifier judge the others
  min_confidence: 0.5       # a track below this is lost
  search_interval_s: 0.5    # how often to look for more faces while some are followed
  keep_id_s: null           # a face that is lost for longer gets a new id; null is 2, or 0.5 with OpenFace's landmarks

neutral:
  adapt: true               # learn the neutral face from the person's moments of rest
  memory_s: 60              # seconds of rest that the learned neutral face averages

intensity:
  smoothing_s: 0.06         # time constant for small changes; large ones pass at once, and 0 turns it off
  max_blink_s: 0.5          # a longer closure is AU43 alone, no longer AU45

activation:
  threshold: 0.5            # scales the probability from which each AU is active; at 0.5 it is the model's own
  hysteresis: 0.15          # and inactive this far below it
  rare_share: null          # a share of both for the rare mouth and nose AUs, in place of the model's own
  landmark_constraint: true # draw the landmarks towards the shape that the likely AUs make
  au_constraint: true       # draw the probabilities towards what the landmarks' shape suggests

driver:
  min_confidence: 0.3       # eyes or a mouth measured with less count as hidden
  min_fps: 10               # a slower camera misses blinks, and is degraded
  degraded_after_s: 1       # of no live driver, hidden eyes, a frozen picture, no frames or too few
  seat:
    position_m: null        # [x, y, z] of the driver's head in the camera's frame; null takes the nearest live face
    radius_m: 0.3           # a driver who was lost is looked for this near the seat
  life:                     # a face is taken for a picture unless it does both
    move_within_s: 10
    blink_within_s: 60      # the first blink is due within a third of this
  eyes:                     # closures are shares of the person's own eye opening
    blink: 0.3              # a short dip of both lids to this is a blink
    open: 0.45              # a driver whose lids stay lower is not called alert
    shut: 0.6               # lids that meet read 0.6 to 1 on a small face
    reopened: 0.5
    perclos_from: 0.8       # the standard's P80, of what the driver's own blinks read
    max_laugh_s: 10         # laughing or weeping excuses shut eyes for this long
    max_blink_s: 0.5        # a longer closure counts towards PERCLOS
    microsleep_s: 1
    sleep_s: 3
    unresponsive_s: 6
    window_s: 60            # of PERCLOS, blink rate and blink duration
  yawn:
    jaw: 0.55               # the opening, (AU26 + AU27) / 10
    least_s: 2
    max_smile: 0.5          # AU12 / 5; with more, an open mouth is a laugh
  attention:
    road_degrees: null      # the head's [yaw to the left, pitch up] when it faces the road; null learns it
    head_degrees: 25        # from the road
    gaze_degrees: 18        # to each side; up and down, 0.8 of this
    glance_s: 3             # one look away
    glances_s: 10           # or this much in all
    glances_within_s: 30    # also the window of the share off the road
    return_s: 3             # a head that is still away this long after the warning is unresponsive
    eyes_return_s: 10       # the same for a look away with the eyes alone
    min_speed_mps: 2.8      # a slower vehicle raises no distraction; one of unknown speed counts as moving
    right_hand_drive: false # true mirrors the zones
    zones:                  # degrees from the road, to the left and up; the smallest that holds a look names it
      driver_mirror: {yaw: [30, 60], pitch: [-20, 5]}
      rear_mirror: {yaw: [-45, -20], pitch: [3, 25]}
      passenger_mirror: {yaw: [-65, -48], pitch: [-15, 3]}
      instruments: {yaw: [-15, 15], pitch: [-28, -5]}
      centre_console: {yaw: [-48, -15], pitch: [-45, -8]}
      lap: {yaw: [-25, 25], pitch: [-90, -28]}
      passenger: {yaw: [-120, -48], pitch: [-30, 25]}
  drowsiness:
    memory_s: 300           # of yawns, nods and closures from a microsleep up
    tired_perclos: 0.075
    drowsy_perclos: 0.15
    tired_yawns: 2
    tired_blink_s: 0.4      # the blinks' mean duration
    nod_degrees: 12         # how far the head sinks in a nod
    tired_nods: 2
    drowsy_nods: 4

robot:                      # the joints are in a map of their own, such as robot_face.yaml
  min_confidence: 0.2       # an AU measured with less counts as hidden
  hold_s: 0.5               # what goes out of view keeps its value for this long
  ease_s: 0.4               # and then fades with this time constant
