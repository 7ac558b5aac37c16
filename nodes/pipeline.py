from facs_au.ros.node import run
from facs_au.ros.steps.activation import ActivationStep
from facs_au.ros.steps.features import FeaturesStep
from facs_au.ros.steps.frames import FramesStep
from facs_au.ros.steps.hri import HriStep
from facs_au.ros.steps.intensity import IntensityStep
from facs_au.ros.steps.landmarks import LandmarksStep
from facs_au.ros.steps.overlay import OverlayStep

run("au_pipeline", LandmarksStep, FeaturesStep, IntensityStep, ActivationStep, FramesStep, HriStep, OverlayStep)
