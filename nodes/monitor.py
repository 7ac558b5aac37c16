from facs_au.live.steps.monitor import MonitorStep
from facs_au.ros.node import run

run("au_monitor", MonitorStep)
