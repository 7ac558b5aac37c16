"""Landmarks, features and intensities in, AU activations out."""

from facs_au.activation.stage import ActivationDetector
from facs_au.live.node import Node
from facs_au.live.options import Options
from facs_au.live.streams import ACTIVATION, FEATURES, INTENSITY, LANDMARKS, Moment


class ActivationStep:
    needs = (LANDMARKS, FEATURES, INTENSITY)
    gives = (ACTIVATION,)

    def __init__(self, options: Options, node: Node) -> None:
        self._detector = ActivationDetector(options.load_model(), options.load_settings().activation)

    def process(self, moment: Moment) -> None:
        moment[ACTIVATION] = self._detector.process(
            moment.stamp, moment[LANDMARKS], moment[FEATURES], moment[INTENSITY]
        )
