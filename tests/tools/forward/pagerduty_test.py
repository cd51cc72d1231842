import json
import socket
from datetime import datetime
from itertools import pairwise

import pytest
from forwarding import without_epochs
from servers import answer

KEY = "0123456789abcdef0123456789abcdef"


def page(site, server, count, *options):
    return site.forward_all(server, count, "--key", KEY, *options, kind="pagerduty")


def event_of(request):
    """Checks it against the Events API's rules."""
    event = json.loads(request.body)
    assert request.headers["Content-Type"] == "application/json"
    assert (event["routing_key"], event["event_action"]) == (KEY, "trigger")
    assert 1 <= len(event["dedup_key"]) <= 255
    assert event["dedup_key"].isprintable()
    assert 1 <= len(event["payload"]["summary"]) <= 1024
    assert event["payload"]["source"] == socket.gethostname()
    assert event["payload"]["severity"] in {"critical", "error", "warning", "info"}
    assert datetime.fromisoformat(event["payload"]["timestamp"]).year == 2023
    return event


def test_each_asset_and_view_gets_one_event_within_the_rate_limit(idle_site, server, tmp_path):
    site = idle_site
    (tmp_path / "views.toml").write_text("[outliers.big]\n[outliers.huge]\nquantile = 0.999\n")
    site.engine.start("--config", tmp_path / "views.toml")
    site.raise_alerts(500, assets=["BTC/USD", "ETH"])
    server.usual = answer(202, '{"status":"success"}')
    page(site, server, 1_000, "--severity", "critical").ends_with(0)

    events = [event_of(request) for request in server.requests]
    keys = [f"tapeline/{view}/{asset}" for view in ("big", "huge") for asset in ("BTC/USD", "ETH")]
    assert sorted(event["dedup_key"] for event in events) == keys
    assert {event["payload"]["severity"] for event in events} == {"critical"}
    details = [event["payload"]["custom_details"] for event in events]
    assert [detail["alerts"] for detail in details] == [250] * 4
    largest = sorted(site.stored(), key=lambda alert: alert["amount"])[-4:]
    assert all(alert in largest for alert in without_epochs(detail["largest"] for detail in details))
    assert min(later.time - earlier.time for earlier, later in pairwise(server.requests)) >= 60 / 120


@pytest.mark.parametrize("view", ["/" * 48, r"\u0085" * 24])
def test_the_longest_names_stay_within_the_limits(idle_site, server, tmp_path, view):
    site = idle_site
    (tmp_path / "views.toml").write_text(f'[outliers."{view}"]\n')
    site.engine.start("--config", tmp_path / "views.toml")
    row = {"time": 1_700_000_000, "asset": "\1" * 64, "amount": 1.2345e300, "user_id": "\2" * 128}
    site.feed(json.dumps(row).encode() + b"\n")
    page(site, server, 1).ends_with(0)
    assert event_of(*server.requests)["payload"]["component"] == row["asset"]


def test_429_is_tried_again_and_400_is_not(site, server):
    server.script = [answer(429), answer(400, json.dumps({"errors": [f"Invalid routing key {KEY}"]}))]
    site.raise_alerts(1)
    assert KEY not in page(site, server, 1).ends_with(1).says("Invalid routing key").log
    assert len(server.requests) == 2
    assert site.saved_seqs() == [0]


def test_only_202_confirms(site, server):
    server.usual = answer(200, "<html>")
    site.raise_alerts(1)
    page(site, server, 1).ends_with(1).says("would have answered 202")
    assert site.saved_seqs() == [0]
