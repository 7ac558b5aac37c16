from facs_au.live.steps.robot import RobotStep
from facs_au.ros.node import run

run("robot_face", RobotStep)
