from facs_au.live.steps.intensity import IntensityStep
from facs_au.ros.node import run

run("au_intensity", IntensityStep)
