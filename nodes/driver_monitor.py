from facs_au.ros.node import run
from facs_au.ros.steps.driver import DriverStep

run("driver_monitor", DriverStep)
