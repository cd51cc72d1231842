"""Trades and bars a second: through an engine, and through the views alone."""

from functools import partial

from ..answers import Cell, check_same
from ..lab import Lab
from ..queries import Queries
from ..report import RATE, Report, Row, against_limit, against_peer, verdict
from ..tapeline import epoch_ms
from ..timing import least, listed, race
from ..tuned_clickhouse import LARGEST_BATCH, time_inserts

SQL = Queries("bars")
LEAST_SHARE_WITH_MANY_ASSETS = 0.6
CANDLE_MS = 4 * 3_600_000
BAR_FIGURES = ("open", "high", "low", "close", "volume")
# The table, and the number of threads.
BAR_QUERIES = {
    "ClickHouse on every core": ("numbered", 0),
    "ClickHouse on one core": ("numbered", 1),
    "ClickHouse on every core, with assets as names": ("named", 0),
}


def throughput(lab: Lab) -> Report:
    inserts = time_inserts(lab)
    peer = ("tuned ClickHouse, outliers alone", LARGEST_BATCH / inserts.median_seconds[LARGEST_BATCH])
    report = Report(notes=inserts.notes[-2:])
    for mode, options, goal in (("ephemeral", "--ephemeral", 5), ("storage on", "", 2)):
        run = lab.tapeline.bench(f"throughput {options} {lab.scale.harness}")
        what = f"one producer into one shard, {mode}"
        ours = run.figures["trades_per_second"]
        report.rows.append(against_peer(what, RATE, ours, peer, times=goal, command=run.command))
    return report


def views(lab: Lab) -> Report:
    few, many = (lab.tapeline.suite(f"trades/all_views/assets:{assets}") for assets in (200, 10_000))
    few_rate, many_rate = (run.figures["items_per_second"] for run in (few, many))
    bare_rate = lab.tapeline.suite("bare_loop/assets:200").figures["items_per_second"]
    alone = against_limit("views alone, 200 assets", RATE, few_rate, limit=100e6, command=few.command)
    return Report(
        [
            alone._replace(
                other=f"{RATE.show(bare_rate)}, a bare loop",
                ratio=f"{few_rate / bare_rate:.0%}",
                goal=f"{alone.goal} on AMD's Zen 5",
            ),
            Row(
                "views alone, 10,000 assets",
                RATE.show(many_rate),
                f"{RATE.show(few_rate)}, 200 assets",
                f"{many_rate / few_rate:.0%}",
                f"at least {LEAST_SHARE_WITH_MANY_ASSETS:.0%}",
                verdict(many_rate >= LEAST_SHARE_WITH_MANY_ASSETS * few_rate),
                many.command,
            ),
        ]
    )


def bars(lab: Lab) -> Report:
    count = lab.scale.minute_bars
    file = lab.data("minute_bars", count)
    lab.tapeline.write("candles.csv", f"run {file} --emit candles --interval 4h")
    ours: list[list[Cell]] = [
        [
            epoch_ms(row["start"]) // CANDLE_MS,
            int(row["asset"].removeprefix("SYM")),
            *(float(row[name]) for name in BAR_FIGURES),
        ]
        for row in lab.tapeline.rows("candles.csv")
    ]
    with lab.clickhouse() as clickhouse:
        clickhouse.run(SQL("load", file=file))
        theirs: list[list[Cell]] = [
            [int(bucket), int(asset), *map(float, figures)]
            for bucket, asset, *figures in clickhouse.rows(
                SQL("candles", bars="numbered", threads=0, format="CSV")
            )
        ]
        check_same("candles from bars", ours, theirs)
        contenders = {
            name: partial(clickhouse.run, SQL("candles", bars=table, threads=threads, format="Null"))
            for name, (table, threads) in BAR_QUERIES.items()
        }
        times = race(contenders, lab.scale.rounds)
    run = lab.tapeline.suite("bars_to_4h_candles")
    peer, seconds = least(times)
    what = "bars to 4h candles, in process, on one core"
    rate = run.figures["items_per_second"]
    rates = listed(times, lambda seconds: RATE.show(count / seconds))
    return Report(
        [against_peer(what, RATE, rate, (peer, count / seconds), times=3, command=run.command)],
        notes=[
            f"Bars to candles: {rates}. That is one GROUP BY over bars in memory, which keeps nothing for "
            f"replacing a bar later. It gave the same {len(ours):,} candles as `tapeline run`."
        ],
    )
