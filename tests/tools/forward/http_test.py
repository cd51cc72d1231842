"""What `forward http` sends, and what it makes of each answer."""

import signal
import subprocess
import time
from email.utils import formatdate

import pytest
from forwarding import eventually, seqs, without_epochs
from servers import accept, answer, break_off_a_success, hang_up, reset, stall


def test_alerts_arrive_as_json_lines_with_their_keys(site, server):
    site.raise_alerts(50, assets=["BTC", 'é"\\<\x1bx'])
    site.forward_all(server, 50).ends_with(0)

    assert without_epochs(server.rows()) == site.stored()
    assert {row["epoch"] for row in server.rows()} == {site.saved_epoch()}
    assert server.requests[0].headers["Content-Type"] == "application/x-ndjson"
    assert site.saved_seqs() == [50]


def test_closed_candles_arrive_as_watch_shows_them(site, server):
    site.raise_alerts(400)
    site.forward_all(server, 5, "--topic", "candles").ends_with(0)
    assert without_epochs(server.rows()) == site.watched("candles", 5)


def test_batches_are_bounded_share_a_connection_and_do_not_ask_leave(site, server):
    site.raise_alerts(12_000)
    site.forward_all(server, 12_000, "--batch-bytes", 1_100_000).ends_with(0)

    assert seqs(server.rows()) == list(range(1, 12_001))
    assert 1_100_000 <= max(len(request.body) for request in server.requests) < 1_101_000
    assert len({request.client_port for request in server.requests}) == 1
    assert not any("Expect" in request.headers for request in server.requests)


def test_every_holds_back_a_batch_until_it_is_full(site, server):
    forwarder = site.forward(server, "--every", "1h", "--batch-bytes", 10_000).says("forwarding")
    site.raise_alerts(1)
    eventually(lambda: server.accepted)
    site.raise_alerts(3)
    site.raise_alerts(40)
    eventually(lambda: site.saved_seqs() > [1])
    forwarder.stop()

    assert [len(request.body) >= 10_000 for request in server.requests] == [False, True]
    assert site.saved_seqs() == [len(server.rows())] < [44]


PASSING = {
    "408": answer(408),
    "429": answer(429),
    "503": answer(503),
    "unknown-clickhouse-error": answer(500, headers={"X-ClickHouse-Exception-Code": 12345}),
    "hang-up": hang_up,
    "reset": reset,
    "stall": stall,
    "broken-success": break_off_a_success,
    "busy-clickhouse": answer(200, "Code: 252. DB::Exception: Too many parts (3001). (TOO_MANY_PARTS)\n"),
}


@pytest.mark.parametrize("failure", PASSING)
def test_a_failure_that_may_pass_is_tried_again(site, server, failure):
    server.script = [PASSING[failure]]
    site.raise_alerts(3)
    site.forward_all(server, 3, "--stall-timeout", "300ms").ends_with(0).says("trying again")
    assert server.requests[0].body == server.accepted[0].body


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_honoured(site, server, form):
    def throttle(handler):
        value = "1" if form == "seconds" else formatdate(time.time() + 3, usegmt=True)
        answer(429, headers={"Retry-After": value})(handler)

    server.script = [throttle]
    site.raise_alerts(1)
    site.forward_all(server, 1).ends_with(0)
    assert server.requests[1].time - server.requests[0].time >= 1


NO_TABLE = "Code: 60. DB::Exception: Table t does not exist. (UNKNOWN_TABLE)"
TAGGED = f"\r\n__exception__\r\nabcdefghijklmnop\r\n{NO_TABLE}\n65 abcdefghijklmnop\r\n__exception__\r\n"
REFUSALS = {
    "400": (answer(400, "no such\ncolumn"), "HTTP 400: no such"),
    "401": (answer(401), "HTTP 401"),
    "redirect": (answer(307, headers={"Location": "/elsewhere"}), "a redirect is not followed"),
    "413-for-one-row": (answer(413), "cannot be made smaller"),
    "clickhouse-header": (answer(200, headers={"X-ClickHouse-Exception-Code": 60}), "ClickHouse's error 60"),
    "clickhouse-body": (answer(200, NO_TABLE), "UNKNOWN_TABLE"),
    "clickhouse-late": (answer(200, "row\n" * 50_000 + NO_TABLE), "UNKNOWN_TABLE"),
    "clickhouse-readonly": (answer(500, headers={"X-ClickHouse-Exception-Code": 164}), "error 164"),
    "clickhouse-old": (answer(200, "Code: 60, e.displayText() = DB::Exception: No table"), "No table"),
    "clickhouse-json": (answer(200, f'{{"exception": "{NO_TABLE}"}}\n'), "UNKNOWN_TABLE"),
    "clickhouse-broken-off": (answer(200, TAGGED, {"Content-Length": 999, "Connection": "close"}), "_TABLE"),
}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_refusal_stops_it_with_the_cause_and_skips_nothing(site, server, refusal):
    behaviour, cause = REFUSALS[refusal]
    server.script = [accept, behaviour]
    site.raise_alerts(3)
    site.forward_all(server, 3, "--batch-bytes", 1).ends_with(1).says(cause)
    assert len(server.requests) == 2
    assert site.saved_seqs() == [1]

    site.forward_all(server, 2).ends_with(0)
    assert seqs(server.rows()) == [1, 2, 3]


def test_an_echo_of_users_text_is_not_taken_for_an_error(site, server):
    server.usual = lambda handler: answer(200, handler.received.body.decode())(handler)
    site.raise_alerts(1, user_id=f'"exception": "{NO_TABLE}')
    site.forward_all(server, 1).ends_with(0)
    assert NO_TABLE in server.requests[0].rows()[0]["user_id"]


def test_an_endless_answer_confirms_nothing(site, server):
    def go_on_and_on(handler):
        answer(200, headers={"Content-Length": 1 << 50})(handler)
        while True:
            handler.wfile.write(b"x" * 65536)

    server.usual = go_on_and_on
    site.raise_alerts(1)
    site.forward_all(server, 1, "--stall-timeout", "20ms").says("trying again").stop()
    assert site.saved_seqs() == [0]


def test_batches_shrink_until_the_server_takes_them(site, server):
    server.most_bytes_read = 50_000
    site.raise_alerts(4_000)
    site.forward_all(server, 4_000).ends_with(0).says("HTTP 413")
    assert seqs(server.rows()) == list(range(1, 4_001))


@pytest.mark.parametrize(
    ("hold_up", "how"), [(stall, signal.SIGTERM), (answer(503, headers={"Retry-After": 3000}), signal.SIGINT)]
)
def test_a_signal_ends_a_stalled_request_or_a_back_off(site, server, hold_up, how):
    server.usual = hold_up
    site.raise_alerts(1)
    forwarder = site.forward_all(server, 1, "--stall-timeout", "1h")
    eventually(lambda: server.requests)
    forwarder.stop(how).says("delivered 0 results")
    assert site.saved_seqs() == [0]


def make_certificate(folder, address):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    options = ["-addext", f"subjectAltName=IP:{address}", "-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    return certificate, key


def test_a_private_authority_is_trusted_only_when_it_is_named(site, idle_server, tmp_path):
    certificate, key = make_certificate(tmp_path, "127.0.0.1")
    server = idle_server.use_tls(certificate, key).start()
    site.raise_alerts(2)

    site.forward_all(server, 2).ends_with(1).says("certificate")
    site.forward_all(server, 2, "--ca-file", tmp_path / "absent").ends_with(2).says("--ca-file")
    assert not server.requests
    site.forward_all(server, 2, "--ca-file", certificate).ends_with(0)
    assert seqs(server.rows()) == [1, 2]


def test_a_certificate_for_another_host_is_refused(site, idle_server, tmp_path):
    certificate, key = make_certificate(tmp_path, "127.0.0.2")
    server = idle_server.use_tls(certificate, key).start()
    site.raise_alerts(1)
    site.forward_all(server, 1, "--ca-file", certificate).ends_with(1).says("certificate")
    assert not server.requests
