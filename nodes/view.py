from facs_au.live.viewer import view
from facs_au.ros.node import be_node

be_node("face_view", view)
