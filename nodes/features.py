from facs_au.live.steps.features import FeaturesStep
from facs_au.ros.node import run

run("au_features", FeaturesStep)
