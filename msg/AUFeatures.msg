# One face, measured against that person's neutral face.

uint32 id                    # as in FaceLandmarks
uint8 calibration            # a constant of Calibration

float32[] vector             # variation rates of the 2278 landmark distances, then the model's appearance features
float32[204] neutral_shape   # x, y, z of the 68 landmarks at rest, in the head's frame, scaled to an average head, metres
float32[] region_confidence  # brows, eyes, mouth: 0 to 1, and 0 when the region is hidden
