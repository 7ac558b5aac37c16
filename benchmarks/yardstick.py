"""MediaPipe's own face mesh, in a process and an environment of its own, answering one request at a time.

A request is a line of JSON: the name of a function here, and its arguments. The answer is the seconds that it took.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ENVIRONMENT = Path(os.environ.get("FACS_AU_YARDSTICK", Path(__file__).resolve().parents[1] / ".yardstick"))


class Yardstick:
    def __init__(self):
        if not (ENVIRONMENT / "bin" / "python").exists():
            subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([ENVIRONMENT / "bin" / "pip", "install", "--quiet", "mediapipe==0.10.21"], check=True)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        self._process = subprocess.Popen([ENVIRONMENT / "bin" / "python", "-E", __file__], **pipes)

    def __call__(self, bgr_frames):
        """Seconds (n,) and pixels (n, 478, 2), NaN without a face, of one fresh pass over the frames."""
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/frames.npy", np.array(bgr_frames)[..., ::-1])
            seconds = self._ask("stream", f"{folder}/frames.npy", f"{folder}/points.npy")
            return np.array(seconds), np.load(f"{folder}/points.npy")

    def stills(self, folder):
        """Seconds to read each picture of the folder and find its landmarks, in MediaPipe's static mode."""
        return self._ask("stills", str(folder))

    def _ask(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def stream(source, target):
    from mediapipe.python.solutions.face_mesh import FaceMesh

    frames, seconds = np.ascontiguousarray(np.load(source)), []
    points = np.full((len(frames), 478, 2), np.nan)
    with FaceMesh(refine_landmarks=True) as mesh:
        for index, frame in enumerate(frames):
            start = time.perf_counter()
            faces = mesh.process(frame).multi_face_landmarks
            seconds.append(time.perf_counter() - start)
            if faces:
                points[index] = [(point.x, point.y) for point in faces[0].landmark]
    np.save(target, points * frames.shape[2:0:-1])
    return seconds


def stills(folder):
    import cv2
    from mediapipe.python.solutions.face_mesh import FaceMesh

    start = time.perf_counter()
    with FaceMesh(static_image_mode=True, refine_landmarks=True) as mesh:
        for path in sorted(Path(folder).iterdir()):
            mesh.process(cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB))
    return time.perf_counter() - start


if __name__ == "__main__":
    for name, *arguments in map(json.loads, sys.stdin):
        print(json.dumps({"stream": stream, "stills": stills}[name](*arguments)), flush=True)
