# One face's action unit intensities. An AU that cannot be seen has confidence 0 and intensity NaN.

uint32 id             # as in FaceLandmarks
uint8 calibration     # a constant of Calibration

uint16[] au           # FACS numbers; the next two arrays follow this order
float32[] intensity   # 0 to 5, where 1 to 5 are the grades A to E
float32[] confidence  # 0 to 1

uint16[] sided_au     # the AUs that also come per side; the next two arrays follow this order
float32[] left        # 0 to 5, the person's left
float32[] right
