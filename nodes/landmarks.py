from facs_au.ros.node import run
from facs_au.ros.steps.frames import FramesStep
from facs_au.ros.steps.hri import HriStep
from facs_au.ros.steps.landmarks import LandmarksStep
from facs_au.ros.steps.overlay import OverlayStep

run("face_landmarks", LandmarksStep, FramesStep, HriStep, OverlayStep)
