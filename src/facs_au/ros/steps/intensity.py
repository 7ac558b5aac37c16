"""Features in, AU intensities out."""

from facs_au.intensity.stage import IntensityEstimator
from facs_au.ros.health import Health
from facs_au.ros.options import Options
from facs_au.ros.streams import FEATURES, INTENSITY, Moment


def make_estimator(options: Options) -> IntensityEstimator:
    return IntensityEstimator(options.load_model(), options.load_settings().intensity, aus=options.chosen_aus())


class IntensityStep:
    needs = (FEATURES,)
    gives = (INTENSITY,)

    def __init__(self, options: Options, health: Health) -> None:
        self._estimator = make_estimator(options)

    def process(self, moment: Moment) -> None:
        moment[INTENSITY] = self._estimator.process(moment.stamp, moment[FEATURES])
