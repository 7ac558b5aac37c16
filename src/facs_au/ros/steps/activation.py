"""Landmarks, features and intensities in, AU activations out."""

from facs_au.activation.stage import ActivationDetector
from facs_au.ros.health import Health
from facs_au.ros.options import Options
from facs_au.ros.streams import ACTIVATION, FEATURES, INTENSITY, LANDMARKS, Moment


class ActivationStep:
    needs = (LANDMARKS, FEATURES, INTENSITY)
    gives = (ACTIVATION,)

    def __init__(self, options: Options, health: Health) -> None:
        self._detector = ActivationDetector(options.load_model(), options.load_settings().activation)

    def process(self, moment: Moment) -> None:
        moment[ACTIVATION] = self._detector.process(
            moment.stamp, moment[LANDMARKS], moment[FEATURES], moment[INTENSITY]
        )
