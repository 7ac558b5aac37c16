"""Features in, AU intensities out."""

from facs_au.intensity.stage import IntensityEstimator
from facs_au.live.node import Node
from facs_au.live.options import Options
from facs_au.live.streams import FEATURES, INTENSITY, Moment


def make_estimator(options: Options) -> IntensityEstimator:
    return IntensityEstimator(options.load_model(), options.load_settings().intensity, aus=options.chosen_aus())


class IntensityStep:
    needs = (FEATURES,)
    gives = (INTENSITY,)

    def __init__(self, options: Options, node: Node) -> None:
        self._estimator = make_estimator(options)

    def process(self, moment: Moment) -> None:
        moment[INTENSITY] = self._estimator.process(moment.stamp, moment[FEATURES])
