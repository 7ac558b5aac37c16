from facs_au.ros.monitor import MonitorStep
from facs_au.ros.node import run

run("au_monitor", MonitorStep)
