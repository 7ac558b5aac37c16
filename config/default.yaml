# Every setting, with its default. A file given as `--settings` or `settings:=` names only what it changes.

landmarks:
  max_faces: 4              # the largest ones are followed
  min_detection_score: 0.2  # a detection below this is not tried; the mesh has the last word on the others
  min_confidence: 0.5       # a track below this is lost
  search_interval_s: 0.5    # how often to look for more faces while some are followed
  keep_id_s: 0.5            # a face that is lost for longer comes back under a new id

neutral:
  adapt: true               # learn the neutral face from the person's moments of rest
  memory_s: 60              # seconds of rest that the learned neutral face averages

intensity:
  smoothing_s: 0.06         # time constant for small changes; large ones pass at once, and 0 turns it off
  max_blink_s: 0.5          # a longer closure is AU43 alone, no longer AU45

activation:
  threshold: 0.5            # an AU turns active at this probability
  hysteresis: 0.15          # and inactive this far below it
  rare_share: 0.3           # the rare mouth and nose AUs take this share of both
  landmark_constraint: true # draw the landmarks towards the shape that the likely AUs make
  au_constraint: true       # draw the probabilities towards what the landmarks' shape suggests

driver:
  min_confidence: 0.3       # eyes or a mouth measured with less count as hidden
  min_fps: 10               # a slower camera misses blinks, and is degraded
  degraded_after_s: 1       # of no driver, hidden eyes, no frames or too few
  seat:
    position_m: null        # [x, y, z] of the driver's head in the camera's frame; null takes the first largest face
    radius_m: 0.3           # a driver who was lost is looked for this near the seat
  eyes:                     # closures are shares of the person's own eye opening
    blink: 0.3              # a short dip of both lids to this is a blink
    shut: 0.6               # lids that meet read 0.6 to 1 on a small face
    reopened: 0.5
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
    gaze_degrees: 18        # as measured, which can be half of what the eyes turn
    glance_s: 3             # one look away
    glances_s: 10           # or this much in all
    glances_within_s: 30
  drowsiness:
    memory_s: 300           # of yawns and of closures from a microsleep up
    tired_perclos: 0.075
    drowsy_perclos: 0.15
    tired_yawns: 2
    tired_blink_s: 0.4      # the blinks' mean duration

robot:                      # the joints are in a map of their own, such as robot_face.yaml
  min_confidence: 0.2       # an AU measured with less counts as hidden
  hold_s: 0.5               # what goes out of view keeps its value for this long
  ease_s: 0.4               # and then fades with this time constant
