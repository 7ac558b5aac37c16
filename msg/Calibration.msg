# The values of every `calibration` field: where a face's neutral face comes from.

uint8 GUESSED=0    # predicted from the frames so far; the person has not been seen at rest for long
uint8 LEARNED=1    # from frames of the person at rest, and still improving
uint8 CAPTURING=2  # an explicit capture is running
uint8 FIXED=3      # captured, loaded or frozen
