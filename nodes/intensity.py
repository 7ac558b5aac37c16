from facs_au.ros.node import run
from facs_au.ros.steps.intensity import IntensityStep

run("au_intensity", IntensityStep)
