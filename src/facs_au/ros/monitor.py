"""The shortest step, for those who write their own."""

from facs_au.live.steps.monitor import MonitorStep

__all__ = ["MonitorStep"]
