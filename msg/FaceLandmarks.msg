# One face's shape and pose. Space is the camera's optical frame: x right, y down, z away.

uint32 id                   # stays while the face is followed, and is never given to another
float32 confidence          # 0 to 1: that this is a face, and followed correctly

float32[204] points         # x, y, z of the standard 68 landmarks in turn, metres
float32[136] pixels         # u, v of the same landmarks in the image
bool depth_used             # if not, metres assume a face of average size

geometry_msgs/Pose pose     # the head's centre; the rotation is the identity when the face looks along -z
float32[3] angles           # that rotation in radians, R = Rx Ry Rz
geometry_msgs/Vector3 gaze  # unit vector; (0, 0, -1) is towards the camera's plane

# What the later stages read in place of the camera's image.
uint16 crop_size            # pixels a side
uint8[] crop                # grey, upright and centred on the face, row by row
float32[6] crop_from_image  # 2x3 affine map from image pixels to crop pixels, row by row
float32[] descriptor        # what the mesh network saw; its layout belongs to the release
