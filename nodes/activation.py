from facs_au.ros.node import run
from facs_au.ros.steps.activation import ActivationStep

run("au_activation", ActivationStep)
