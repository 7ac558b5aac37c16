from facs_au.ros.node import run
from facs_au.ros.steps.features import FeaturesStep

run("au_features", FeaturesStep)
