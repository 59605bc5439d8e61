"""The real app, with two switches that put a fault at a known moment. Each is a file beside the store.

hold-fits       model fits report progress, but do not end, for as long as it exists
die-on-saving   the worker is killed when it has written a draft or a link, and has not yet moved it into place
"""

import os
import signal
import time
from pathlib import Path

from outlierlab import app
from outlierlab.services.detection import scoring


def held_while(switch, fit=scoring._fit):
    def held(*arguments, progress):
        while switch.exists():
            progress(0.5)
            time.sleep(0.01)
        return fit(*arguments, progress=progress)

    return held


def create_server():
    switches, replace = Path(os.environ["OUTLIERLAB_DATA_DIR"]).parent, Path.replace

    def replace_or_die(path, target):
        if {"drafts", "links"} & set(path.parts) and (switches / "die-on-saving").exists():
            (switches / "die-on-saving").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return replace(path, target)

    Path.replace, scoring._fit = replace_or_die, held_while(switches / "hold-fits")
    return app.create_server()
