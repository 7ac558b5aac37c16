std_msgs/Header header
string expression
float32 valence
float32 arousal
float32 confidence
