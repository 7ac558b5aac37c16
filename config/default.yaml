# Every setting, with its default. A file given as `--settings` or `settings:=` names only what it changes.

landmarks:
  max_faces: 4              # the largest ones are followed
  min_detection_score: 0.4  # a detection below this is not tried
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
  landmark_constraint: true # draw the landmarks towards the shape that the likely AUs make
  au_constraint: true       # draw the probabilities towards what the landmarks' shape suggests
