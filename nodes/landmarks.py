from facs_au.live.steps.frames import FramesStep
from facs_au.live.steps.hri import HriStep
from facs_au.live.steps.landmarks import LandmarksStep
from facs_au.live.steps.overlay import OverlayStep
from facs_au.ros.node import run

run("face_landmarks", LandmarksStep, FramesStep, HriStep, OverlayStep)
