from facs_au.live.steps.activation import ActivationStep
from facs_au.live.steps.expression import ExpressionStep
from facs_au.live.steps.features import FeaturesStep
from facs_au.live.steps.frames import FramesStep
from facs_au.live.steps.hri import HriStep
from facs_au.live.steps.intensity import IntensityStep
from facs_au.live.steps.landmarks import LandmarksStep
from facs_au.live.steps.overlay import OverlayStep
from facs_au.ros.node import run

run(
    "au_pipeline",
    LandmarksStep,
    FeaturesStep,
    IntensityStep,
    ExpressionStep,
    ActivationStep,
    FramesStep,
    HriStep,
    OverlayStep,
)
