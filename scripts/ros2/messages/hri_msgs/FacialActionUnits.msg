std_msgs/Header header
float32[] intensity
float32[] confidence
