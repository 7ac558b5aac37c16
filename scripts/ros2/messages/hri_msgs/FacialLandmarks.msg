std_msgs/Header header
NormalizedPointOfInterest2D[] landmarks
uint32 height
uint32 width
