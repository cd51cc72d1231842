"""The C API beside the C++ client, and the Python package beside that, pandas and Polars."""

from importlib.util import find_spec

from ..lab import Lab
from ..processes import Failure
from ..report import SECONDS, Report, Row, verdict

MOST_EXTRA_NS = 10
CALLS = {
    "publish_trade": "publishing a trade",
    "publish_array": "publishing an array, for each trade",
    "poll_nothing": "a poll that finds nothing",
    "poll_alert": "a poll that finds an alert",
}


def c(lab: Lab) -> Report:
    report = Report()
    for name, what in CALLS.items():
        run = lab.tapeline.suite(f"client_{name}")
        c_ns, cpp_ns = run.figures["c_ns"], run.figures["cpp_ns"]
        report.rows.append(
            Row(
                f"C: {what}",
                SECONDS.show(c_ns / 1e9),
                f"{SECONDS.show(cpp_ns / 1e9)}, C++",
                f"{c_ns - cpp_ns:+.1f} ns",
                f"at most +{MOST_EXTRA_NS} ns",
                verdict(c_ns - cpp_ns <= MOST_EXTRA_NS),
                run.command,
            )
        )
    return report


def python(lab: Lab) -> Report:
    if not all(map(find_spec, ("pandas", "polars", "pyarrow", "tapeline"))):
        raise Failure("it needs pandas, Polars and PyArrow, which ./dev installs if there is micromamba")
    from . import frames, python_clients

    report = frames.backtests(lab)
    report.extend(python_clients.clients(lab))
    return report
