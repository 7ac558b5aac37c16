# The prototypical expression that one face's AUs form. It is a configuration of the face, not a feeling.

uint32 id          # as in FaceLandmarks
string expression  # the name with the highest score; empty while the brows or the mouth are hidden
string[] names     # neutral, happiness, sadness, surprise, fear, anger, disgust
float32[] scores   # in the order of the names; they add up to 1, or are all NaN
