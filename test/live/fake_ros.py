"""A ROS in one process, for testing `live` without any."""

from collections import defaultdict
from collections.abc import Iterator, KeysView, Mapping
from types import SimpleNamespace

from facs_au.frame import ImageHeader
from facs_au.live.node import Node


def received(value):
    """Fields as a subscriber would read them."""
    if isinstance(value, ImageHeader):
        seconds, nanoseconds = divmod(value.stamp_ns, 10**9)
        return SimpleNamespace(stamp=SimpleNamespace(sec=seconds, nanosec=nanoseconds), frame_id=value.frame_id)
    if isinstance(value, Mapping):
        return SimpleNamespace(**{name: received(each) for name, each in value.items()})
    if isinstance(value, list | tuple | Iterator | KeysView):
        return [received(each) for each in value]
    return value.ravel() if getattr(value, "ndim", 0) else value


class FakeRos:
    """Messages are delivered at once, on the sender's thread."""

    def __init__(self, **parameters):
        self.parameters, self.kept, self.services, self.logged = parameters, {}, {}, []
        self.publishers, self.subscribers = defaultdict(list), defaultdict(list)

    def listen(self, topic):
        """The list that the topic's messages go into."""
        heard = []
        FakeNode(self, "listener").subscribe(topic, "", heard.append)
        return heard


class _End:
    def __init__(self, own, others, what):
        self._own, self._others, self.what = own, others, what
        own.append(self)

    @property
    def connections(self):
        return len(self._others)

    announced = connections

    def publish(self, fields):
        message = received(fields)
        for subscriber in self._others[:]:
            subscriber.what(message)

    def close(self):
        self._own.remove(self)


class FakeNode(Node):
    def __init__(self, ros, name):
        super().__init__(f"/{name}", "/")
        self._ros = ros

    def publisher(self, topic, kind, queue=1, *, latch=False):
        return _End(self._ros.publishers[self.resolve(topic)], self._ros.subscribers[self.resolve(topic)], kind)

    def subscribe(self, topic, kind, callback, queue=1):
        return _End(self._ros.subscribers[self.resolve(topic)], self._ros.publishers[self.resolve(topic)], callback)

    def sequence_number(self, message):
        return getattr(message, "sequence", 0)

    def serve(self, service, kind, answer):
        self._ros.services[service] = lambda **request: received(answer(received(request)))

    def topics(self):
        return {topic: ends[0].what for topic, ends in list(self._ros.publishers.items()) if ends}

    def resolve(self, topic):
        return "/" + topic.lstrip("/")

    def parameters(self, descriptions):
        return {name: value for name, value in self._ros.parameters.items() if name in descriptions}

    def now_ns(self):
        return 1000 * 10**9

    def log(self, level, text):
        self._ros.logged.append(text)

    def store(self, key, data):
        self._ros.kept[key] = data

    def fetch(self, key):
        return self._ros.kept.get(key)

    def close(self):
        pass
