from facs_au.ros.node import run
from facs_au.ros.steps.landmarks import LandmarksStep

run("face_landmarks", LandmarksStep)
