"""Every benchmark of speed, one after the other. Run it on a quiet machine: `make bench`."""

import subprocess
import sys
from pathlib import Path

failed = []
for name in ("speed", "rbf_growth", "live", "batch"):
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
