# Movements of one face that are no AU, as far as the model measures them. Left and right are the person's.

uint32 id            # as in FaceLandmarks
string[] names       # such as cheek_puff or jaw_left
float32[] intensity  # 0 to 5, in the order of the names; NaN while the mouth is hidden
