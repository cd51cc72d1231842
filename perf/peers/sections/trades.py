"""The bytes of stored trades, against a MergeTree table with the default codec."""

from ..answers import check_same
from ..lab import NO_REAL_TRADES, Lab
from ..queries import Queries
from ..report import BYTES, Report, Row, against_peer
from ..tapeline import stored_bytes
from ..timing import least, listed

SQL = Queries("stored_trades")
ORDERS = {"by asset": "asset, time", "by time": "time"}


def trades(lab: Lab) -> Report:
    report = _compare(lab, "standard load", lab.month_of_trades(), has_user_ids=True)
    if real := lab.real_trades():
        report.extend(_compare(lab, "real trades", real, has_user_ids=False))
    else:
        report.rows.append(Row("a stored trade, real trades", verdict=NO_REAL_TRADES))
    return report


def _compare(lab: Lab, name: str, file: str, *, has_user_ids: bool) -> Report:
    data = lab.tapeline.store(file)
    lab.tapeline.write("ours.csv", f"query trades --data {data.name}")
    sizes = {}
    with lab.clickhouse() as clickhouse:
        clickhouse.run(SQL("read_files_exactly"))
        ours = clickhouse.rows(SQL("digest", table=SQL("in_file", file="ours.csv"), user_id="user_id"))
        count = int(ours[0][0])
        column, value = (", user_id String", "user_id") if has_user_ids else ("", "''")
        for label, order in ORDERS.items():
            clickhouse.run(SQL("store", file=file, order=order, user_id_column=column))
            theirs = clickhouse.rows(SQL("digest", table="trades", user_id=value))
            check_same(f"count and hash of the stored trades, {name}", ours, theirs)
            sizes[label] = int(clickhouse.value(SQL("bytes"))) / count
    label, size = least(sizes)
    journal = stored_bytes(data, "journal-") / count
    what, peer = f"a stored trade, {name}", (f"ClickHouse {label}", size)
    note = (
        f"A stored trade in ClickHouse, {name}: {listed(sizes, BYTES.show)}. Both sides read back the same "
        f"{count:,} trades. Tapeline's figure is its journal; with alerts, candles and snapshots it is "
        f"{BYTES.show(stored_bytes(data) / count)}."
    )
    row = against_peer(what, BYTES, journal, peer, times=2, command=f"tapeline feed {file}")
    return Report([row], notes=[note])
