"""`python -m benchmarks` runs them all, each in a process of its own, and prints Markdown."""

import subprocess
import sys

for name in ("page", "features", "reading", "models", "context", "seasonal", "exports", "load"):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
