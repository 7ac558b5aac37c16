"""How many faces are measured in a frame, and the notice when that leaves someone out."""

from facs_au.common.notices import log

IN_STREAMS, IN_STILLS = 4, 100  # where `max_faces` is not set


class FaceLimit:
    def __init__(self, max_faces: int | None, *, stills: bool) -> None:
        self.count = max_faces or (IN_STILLS if stills else IN_STREAMS)
        self.was_passed = False

    def note(self, faces: int) -> None:
        if faces > self.count and not self.was_passed:
            self.was_passed = True
            log.warning(
                "more faces are in view than the %d that are measured, the largest; raise landmarks.max_faces for all",
                self.count,
            )
