from facs_au.live.steps.activation import ActivationStep
from facs_au.live.steps.expression import ExpressionStep
from facs_au.ros.node import run

run("au_activation", ExpressionStep, ActivationStep)
