from typing import Generic, Literal, Self, TypeVar, overload

from . import _native
from ._errors import UsageError, check_client, check_type, place_among
from ._results import Alert, Average, Candle

Result = TypeVar("Result", Alert, Candle, Average)
Idle = Literal["adaptive", "spin", "sleep"]

_TOPICS = {
    "alerts": (_native.AlertSubscriber, Alert),
    "candles": (_native.CandleSubscriber, Candle),
    "averages": (_native.AverageSubscriber, Average),
}


class Subscriber(Generic[Result]):
    """Receives alerts, candles or averages. Iterating over it goes on until Ctrl-C or `close()`.

    Like a Producer, it takes one call at a time, in its own process; but any thread may close it.
    """

    @overload
    def __init__(
        self: "Subscriber[Alert]",
        topic: Literal["alerts"] = ...,
        *,
        engine: str = ...,
        cursor: str | None = ...,
        idle: Idle = ...,
        timeout: float | None = ...,
    ) -> None: ...

    @overload
    def __init__(
        self: "Subscriber[Candle]",
        topic: Literal["candles"],
        *,
        engine: str = ...,
        cursor: str | None = ...,
        forming: bool = ...,
        idle: Idle = ...,
        timeout: float | None = ...,
    ) -> None: ...

    @overload
    def __init__(
        self: "Subscriber[Average]",
        topic: Literal["averages"],
        *,
        engine: str = ...,
        idle: Idle = ...,
        timeout: float | None = ...,
    ) -> None: ...

    def __init__(
        self,
        topic: str = "alerts",
        *,
        engine: str = "default",
        cursor: str | None = None,
        forming: bool = False,
        idle: Idle = "adaptive",
        timeout: float | None = None,
    ) -> None:
        """Starts from now, or after `cursor`, which may be "start". It waits for the engine."""
        place_among(list(_TOPICS), topic, "topic")
        if forming and topic != "candles":
            raise UsageError("`forming` is for candles")
        check_client(engine, timeout)
        check_type("cursor", cursor, str | None, "a str")
        native, result = _TOPICS[topic]
        idling = place_among(("adaptive", "spin", "sleep"), idle, "idle")
        self._native: _native.Subscriber[Result] = native(
            result, engine, cursor and cursor.strip(), forming, idling, timeout
        )

    def poll(self) -> Result | None:
        """The next result, if one is there."""
        return self._native.wait(0.0)

    def wait(self, timeout: float | None = None) -> Result | None:
        """The next result, or None after that many seconds."""
        return self._native.wait(timeout)

    @property
    def cursor(self) -> str:
        """Just after the last result received. It can be read at any time, even after `close()`."""
        return self._native.cursor()

    @property
    def engine_state(self) -> Literal["running", "stalled", "stopped", "dead"]:
        return self._native.engine_state()

    @property
    def missed(self) -> int:
        """How many results `retain` had removed, or an ephemeral engine had overwritten."""
        return self._native.missed()

    @property
    def new_epochs(self) -> int:
        """How often an engine has started without all of the last one's results."""
        return self._native.new_epochs()

    @property
    def closed(self) -> bool:
        return self._native.closed()

    def close(self) -> None:
        self._native.close()

    def __iter__(self) -> Self:
        self._native.check_open()
        return self

    def __next__(self) -> Result:
        try:
            return self._native.wait(None)
        except UsageError:
            if self.closed:
                raise StopIteration from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
