from facs_au.live.steps.driver import DriverStep
from facs_au.ros.node import run

run("driver_monitor", DriverStep)
