# The driver's state, for each image and ten times a second while none comes. A number that is not known is NaN.

uint8 UNKNOWN=0
uint8 ALERT=1
uint8 TIRED=2
uint8 DROWSY=3
uint8 ASLEEP=4

Header header              # the image's; without one, the last image's with the stamp moved on
uint8 level
string[] reasons           # for any level but ALERT, in words for people
string[] ongoing           # the kinds of DriverEvent that are announced and not over
int32 face_id              # as in FaceLandmarks; -1 while the driver is not in view

float32 closure_left       # 0 to 1: the share of this person's own eye opening that is shut
float32 closure_right
float32 closed_s           # how long the eyes have been shut
float32 perclos            # 0 to 1: of the time that the eyes were measured, the share 80% shut or more, blinks aside
float32 valid_share        # 0 to 1: of PERCLOS's window, the share that the eyes were measured
float32 blinks_per_minute
float32 blink_duration_s   # the mean
