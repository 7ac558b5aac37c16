# Which action units one face shows. An AU that cannot be seen has confidence 0 and probability NaN, and is not active.

uint32 id              # as in FaceLandmarks
uint8 calibration      # a constant of Calibration

uint16[] au            # FACS numbers; the next three arrays follow this order
float32[] probability  # 0 to 1
bool[] active
float32[] confidence   # 0 to 1

float32[] pixels       # u, v in the image of each of the cascade's 28 refined landmarks
