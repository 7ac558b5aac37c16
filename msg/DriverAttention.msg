# Where the driver looks, with each DriverState. A number that is not known is NaN.

Header header           # that of the DriverState that goes with it
int32 face_id           # as in FaceLandmarks; -1 while the driver is not in view

string zone             # road, a name from the settings' zones, or other; empty when not known
string measured_by      # gaze, or head where the eyes do not tell; empty when not known
float32 yaw_degrees     # from the road, to the driver's left
float32 pitch_degrees   # from the road, up

float32 off_road_s      # how long this look away has lasted; 0 on the road
float32 off_road_share  # 0 to 1: of the last 30 s in which the direction was known
float32 speed_mps       # the vehicle's; NaN counts as moving
