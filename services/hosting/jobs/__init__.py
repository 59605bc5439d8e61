"""Slow work in the background. Its state lies in files, so any worker can report on it or take its result.

A job runs for as long as some page keeps asking for it. Cancelling, changing a setting and closing the tab all
end it the same way, and a result can never reach a page that has moved on.
"""

from .running import Jobs, Pending, WaitsOnce
from .state import Status

__all__ = ["Jobs", "Pending", "Status", "WaitsOnce"]
