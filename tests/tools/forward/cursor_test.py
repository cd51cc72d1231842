"""Where a forwarder starts, and the file that says so."""

import signal
import stat

from forwarding import eventually, seqs


def test_with_no_cursor_it_starts_from_now_and_saves_that_at_once(site, server):
    site.raise_alerts(5)
    site.forward(server, "--from", "now").says("forwarding").says("starts from now").stop(signal.SIGKILL)
    site.raise_alerts(2)
    site.forward(server, "--count", 2).ends_with(0)

    assert seqs(server.rows()) == [6, 7]
    assert stat.S_IMODE(site.cursor().stat().st_mode) == 0o600
    assert stat.S_IMODE(site.cursors.stat().st_mode) == 0o700


def test_from_counts_only_until_there_is_a_cursor(site, server, tmp_path):
    site.raise_alerts(6)
    site.forward_all(server, 2).ends_with(0)
    site.forward_all(server, 1).ends_with(0).says("not from --from")
    other = ["--cursor", tmp_path / "new" / "cursor"]
    site.forward(server, *other, "--from", "12345:5").ends_with(2).says("does not know the epoch")
    site.forward(server, *other, "--from", f"{site.saved_epoch()}:5", "--count", 1).ends_with(0)
    assert seqs(server.rows()) == [1, 2, 3, 6]


def test_the_cursor_passes_over_other_assets(site, server):
    site.raise_alerts(9, assets="ABC")
    site.forward(server, "--from", "start", "--asset", "A", "--asset", "B").says("forwarding")
    eventually(lambda: site.saved_seqs() == [9])
    site.raise_alerts(3, assets="C")
    eventually(lambda: site.saved_seqs() == [12])
    assert seqs(server.rows()) == [1, 2, 4, 5, 7, 8]


def test_each_route_has_a_default_cursor_of_its_own(site, server):
    def cursors_after(*options, **keywords):
        site.forward(server, "--count", 0, *options, **keywords).ends_with(0)
        return len(site.cursor_files())

    assert cursors_after() == 1
    assert cursors_after("--header", "Authorization: new") == 1
    server.url = server.url.replace("//", "//user:new@") + "?password=new"
    assert cursors_after() == 1
    assert cursors_after("--topic", "candles") == 2
    assert cursors_after(kind="slack") == 3
    assert cursors_after("--asset", "A", "--asset", "B") == 4
    assert cursors_after("--asset", "B", "--asset", "A") == 4
    assert cursors_after("--key", "1" * 32, kind="pagerduty") == 5
    assert cursors_after("--key", "2" * 32, kind="pagerduty") == 6


def test_a_new_url_is_warned_of_the_cursor_that_it_leaves_behind(site, server):
    first = site.forward(server).says("forwarding")
    old_cursor = site.cursor()
    server.url += "-second"
    assert "WARNING" not in site.forward(server).says("forwarding").log
    first.stop()
    assert "WARNING" not in site.forward(server, "--count", 0, "--asset", "A").ends_with(0).log

    site.raise_alerts(1)
    server.url += "-rotated"
    site.forward(server, "--count", 0).ends_with(0).says("WARNING").says(f"--cursor '{old_cursor}'")
    site.forward(server, "--count", 1, "--cursor", old_cursor).ends_with(0)
    assert [seqs(one.rows()) for one in server.accepted if one.path.endswith("rotated")] == [[1]]


def test_a_second_forwarder_on_a_cursor_is_refused(site, server, tmp_path):
    site.forward(server).says("forwarding")
    (tmp_path / "link").symlink_to(site.cursor())
    site.forward(server).ends_with(1).says("in use by another forwarder")
    site.forward(server, "--cursor", tmp_path / "link").ends_with(1).says("in use by another forwarder")


def test_a_wrong_cursor_is_an_error_and_is_left_alone(site, server):
    site.raise_alerts(12)
    site.forward_all(server, 11).ends_with(0)
    path = site.cursor()
    good = path.read_text()

    site.forward(server, "--cursor", path, "--topic", "candles").ends_with(2).says("is for the alerts")
    site.forward(server, "--cursor", path, "--asset", "A").ends_with(2).says("another set of --asset")
    other_engine = ["--name", f"{site.engine.name}-other", "--url", server.url]
    site.run("forward", "http", *other_engine, "--cursor", path).ends_with(2).says(site.engine.name)
    site.forward(server, "--cursor", site.cursors).ends_with(2).says("is not a file")
    for damaged in ["", good[:-1], good.replace(":11 ", ":12 "), "\0" * len(good), good + good]:
        path.write_text(damaged)
        site.forward_all(server, 1).ends_with(1).says("is damaged")
        assert path.read_text() == damaged
    assert len(server.rows()) == 11


def test_a_cursor_that_cannot_be_saved_stops_it(site, server):
    forwarder = site.forward(server).says("forwarding")
    site.cursor().with_suffix(".draft").mkdir()
    site.raise_alerts(1)
    forwarder.ends_with(1).says(".draft")
    assert site.saved_seqs() == [0]


def test_topics_that_cannot_be_delivered_are_refused_with_the_reason(idle_site, server):
    idle_site.forward(server, "--topic", "averages").ends_with(2).says("no seq")
    for kind in ("slack", "pagerduty"):
        idle_site.forward(server, "--topic", "candles", kind=kind).ends_with(2).says("only alerts")
