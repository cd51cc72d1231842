"""Large-trade alerts, candles and moving averages: live through shared memory, or over history."""

from ._errors import BadRows, Error, InputWarning, MustResume, UsageError
from ._jobs import query, run
from ._native import __version__
from ._producer import Producer
from ._results import Alert, Average, Candle, Columns, Counts
from ._subscriber import Subscriber

__all__ = [
    "Alert",
    "Average",
    "BadRows",
    "Candle",
    "Columns",
    "Counts",
    "Error",
    "InputWarning",
    "MustResume",
    "Producer",
    "Subscriber",
    "UsageError",
    "__version__",
    "query",
    "run",
]
