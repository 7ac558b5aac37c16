from facs_au.live.replay_eval import evaluate
from facs_au.ros.node import be_node

be_node("replay_eval", evaluate)
