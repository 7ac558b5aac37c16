"""MediaPipe's own face mesh, in a process and an environment of its own, answering one request at a time.

A request is a line of JSON: a NumPy file of RGB frames, and a file for their landmarks. The answer is the seconds
that each frame took.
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
            print(json.dumps([f"{folder}/frames.npy", f"{folder}/points.npy"]), file=self._process.stdin, flush=True)
            return np.array(json.loads(self._process.stdout.readline())), np.load(f"{folder}/points.npy")


def serve():
    from mediapipe.python.solutions.face_mesh import FaceMesh

    for line in sys.stdin:
        source, target = json.loads(line)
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
        print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    serve()
