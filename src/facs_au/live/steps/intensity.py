"""Features in, AU intensities out."""

from facs_au.intensity.stage import IntensityEstimator
from facs_au.live.movements import MOVEMENTS_TYPE, movements_topic, pack_movements
from facs_au.live.node import LIVE_QUEUE, LOSSLESS_QUEUE, Node
from facs_au.live.options import Options
from facs_au.live.streams import FEATURES, INTENSITY, Moment


def make_estimator(options: Options) -> IntensityEstimator:
    return IntensityEstimator(options.load_model(), options.load_settings().intensity, aus=options.chosen_aus())


class IntensityStep:
    needs = (FEATURES,)
    gives = (INTENSITY,)

    def __init__(self, options: Options, node: Node) -> None:
        self._estimator = make_estimator(options)
        queue = LOSSLESS_QUEUE if options.recording else LIVE_QUEUE
        self._movements = node.publisher(movements_topic(node), MOVEMENTS_TYPE, queue)

    def process(self, moment: Moment) -> None:
        moment[INTENSITY] = self._estimator.process(moment.stamp, moment[FEATURES])
        if self._movements.connections:
            self._movements.publish(pack_movements(moment))
