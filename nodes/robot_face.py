from facs_au.ros.node import run
from facs_au.ros.steps.robot import RobotStep

run("robot_face", RobotStep)
