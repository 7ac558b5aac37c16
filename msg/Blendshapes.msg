# One face as ARKit's blendshapes. Left and Right are the person's. A shape that cannot be seen is left out.

uint32 id                # as in FaceLandmarks
string[] names           # such as mouthSmileLeft
float32[] weights        # 0 to 1, in the order of the names
geometry_msgs/Pose pose  # the head's, as in FaceLandmarks
float32[3] angles        # its rotation in radians, R = Rx Ry Rz
