import warnings
from collections.abc import Mapping
from types import TracebackType
from typing import Self

from . import _native
from ._arrays import Column
from ._errors import InputWarning, UsageError, arguments_for_flags, check_client, check_type
from ._results import Counts
from ._table import Reading, Table, field_named, records_of


class Producer(_native.Producer):
    """Publishes trades and bars to an engine on this host.

    It takes one call at a time, and only in the process that opened it; any other raises UsageError.
    The engine checks the records, and `flush()` tells what became of them.
    """

    def __init__(self, feed: str = "", *, engine: str = "default", timeout: float | None = None) -> None:
        """Waits for the engine, now and if it ends, for `timeout` seconds or for ever."""
        check_client(engine, timeout)
        check_type("feed", feed, str, "a str")
        super().__init__(engine, feed, timeout)
        self._engine = engine
        self._rejections_told = 0

    def publish_columns(
        self,
        table: Table = None,
        /,
        *,
        columns: Mapping[str, str] | None = None,
        bar_length: str | None = None,
        input_tz: str | None = None,
        time_format: str | None = None,
        signed_amounts: bool = False,
        nan_is_absent: bool = False,
        **arrays: Column,
    ) -> None:
        """Publishes the rows of a data frame or dict, or of columns such as `time=` and `price=`, in order.

        `asset` may be one name for all rows. If a column is wrong, this raises and publishes nothing.
        """
        asset = arrays.pop("asset") if isinstance(arrays.get("asset"), str) else None
        if table is None:
            table = {field_named(name): column for name, column in arrays.items()}
        elif arrays:
            raise UsageError(f"give a table or columns, not both: {', '.join(arrays)}")
        reading = Reading(columns, asset, bar_length, input_tz, time_format, signed_amounts, nan_is_absent)
        with arguments_for_flags():
            records = records_of(table, reading, self._engine)
        if records.ignores_asset:
            raise UsageError("the table has an asset column; drop that, or `asset`")
        self._publish_columns(records.columns)

    def flush(self) -> Counts:
        """Waits until the engine has dealt with every earlier record and has it on disk."""
        (_, _, applied), (_, _, duplicate), *rejections = self._flush()
        by_reason = {name: count for name, _, count in rejections if count}
        self._rejections_told = sum(by_reason.values())
        return Counts(applied, duplicate, self._rejections_told, by_reason)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """Flushes, if the engine is running, and warns of rejections that no `flush()` has shown."""
        try:
            if kind is None and not self.closed and _native.is_running(self._engine):
                _, _, *rejections = self._flush()
                if sum(count for _, _, count in rejections) > self._rejections_told:
                    causes = "; ".join(
                        f"{count:,} because {cause}" for _, cause, count in rejections if count
                    )
                    warnings.warn(f"the engine rejected records: {causes}", InputWarning, stacklevel=2)
        finally:
            self.close()
