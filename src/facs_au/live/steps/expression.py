"""Intensities in, expressions out, if the launch asks for them."""

from typing import Any

from facs_au.consumers.expression import ExpressionScores, expression
from facs_au.live.node import LIVE_QUEUE, LOSSLESS_QUEUE, Node
from facs_au.live.options import Options
from facs_au.live.streams import INTENSITY, Moment, Stream
from facs_au.live.wire import Fields


def _pack(face: ExpressionScores) -> Fields:
    return {"id": face.id, "expression": face.name, "names": face.scores.keys(), "scores": list(face.scores.values())}


def _unpack(face: Any) -> ExpressionScores:
    return ExpressionScores(face.id, face.expression, dict(zip(face.names, map(float, face.scores), strict=True)))


EXPRESSION = Stream("face_expression", "facs_au/ExpressionArray", _pack, _unpack)


class ExpressionStep:
    """It gives no stream, since without `expression` the topic must not exist."""

    needs = (INTENSITY,)
    gives = ()

    def __init__(self, options: Options, node: Node) -> None:
        queue = LOSSLESS_QUEUE if options.recording else LIVE_QUEUE
        self._publisher = node.publisher(EXPRESSION.topic, EXPRESSION.kind, queue) if options.expression else None

    def process(self, moment: Moment) -> None:
        if self._publisher and self._publisher.connections:
            self._publisher.publish(EXPRESSION.message(moment.header, list(map(expression, moment[INTENSITY]))))
