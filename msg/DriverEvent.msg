# Sent with `ongoing` when an episode reaches a kind's threshold, and once without when it is over.
# A blink is sent only when it is over. The messages of one episode have the same `start`.

string BLINK=blink
string MICROSLEEP=microsleep
string SLEEP=sleep
string UNRESPONSIVE=unresponsive
string YAWN=yawn
string DISTRACTION=distraction
string DEGRADED=degraded

Header header     # that of the DriverState that goes with it
int32 face_id     # the latest driver's; -1 if there has been none
string kind
time start
float32 duration  # seconds, so far
bool ongoing
string reason     # lap, head or gaze for a distraction; the cause for degraded, and for unresponsive after a warning
