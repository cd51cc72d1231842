import json
import re
from itertools import pairwise

import pytest
from forwarding import eventually
from servers import answer


def lines_of(request):
    """Checks the message against Slack's limits, and returns what it shows."""
    message = json.loads(request.body)
    assert request.headers["Content-Type"] == "application/json"
    assert re.fullmatch(r"[\d,]+ large trades? [\w :-]+", message["text"])
    texts = [block["text"] for block in message["blocks"]]
    for text in texts:
        assert (text["type"], text["emoji"]) == ("plain_text", False)
        assert 1 <= len(text["text"]) <= 3000
        assert not re.search(r"[<>]|&(?!amp;|lt;|gt;)", text["text"])
    return [line for text in texts for line in text["text"].split("\n")]


def count_in(line):
    return int(re.search(r"([\d,]+) (large trade|more)", line)[1].replace(",", ""))


def test_a_digest_names_the_busiest_first_with_its_largest_trade(site, server):
    site.raise_alerts(4, assets=["ETH", "BTC", "BTC", "BTC"], user_id="u7")
    site.forward_all(server, 4, kind="slack").ends_with(0)

    title, first, second = lines_of(*server.requests)
    assert title == "4 large trades from 2023-11-14T22:13:20Z to 2023-11-14T22:13:23Z"
    assert re.fullmatch(rf"BTC \(\w+\): 3 large trades, the largest of {1.01**3} at 100 .*, by u7", first)
    assert re.fullmatch(r"ETH \(\w+\): 1 large trade of 1 at 100 against a threshold of 1, by u7", second)


def test_users_text_cannot_mention_link_or_add_a_line(site, server):
    row = {"time": 1_700_000_000, "asset": "<!channel> a&b", "amount": 1, "user_id": "x\n<@U1|y>\u202e*z*"}
    site.feed(json.dumps(row).encode() + b"\n")
    site.forward_all(server, 1, kind="slack").ends_with(0)

    _, line = lines_of(*server.requests)
    assert line.startswith("&lt;!channel&gt; a&amp;b (")
    assert line.endswith(r"by x\x0a&lt;@U1|y&gt;\xe2\x80\xae*z*")


@pytest.mark.parametrize("padding", ["", "&" * 59])
def test_any_backlog_is_summed_up_within_the_limits(site, server, padding):
    assets = [f"{number}{padding}" for number in range(11_000)]
    site.raise_alerts(22_000, assets=assets, user_id=2 * padding + "u")
    site.forward_all(server, 22_000, kind="slack").ends_with(0)

    digests = [lines_of(request) for request in server.requests]
    assert len(digests) <= 2
    assert sum(count_in(title) for title, *_ in digests) == 22_000
    for title, *lines in digests:
        assert len(lines) <= 16
        assert sum(map(count_in, lines)) == count_in(title)


def test_requests_are_a_second_apart_even_after_a_failure(site, server):
    server.script = [answer(429, "rate_limited")]
    site.forward(server, "--every", "0s", kind="slack").says("forwarding")
    site.raise_alerts(1)
    eventually(lambda: server.requests)
    site.raise_alerts(5)
    eventually(lambda: site.saved_seqs() == [6])

    assert sum(count_in(lines_of(request)[0]) for request in server.accepted) == 6
    assert min(later.time - earlier.time for earlier, later in pairwise(server.requests)) >= 1


@pytest.mark.parametrize(
    ("status", "error"),
    [(400, "invalid_payload"), (404, "no_service"), (200, ""), (200, '{"ok":false}')],
)
def test_slacks_errors_stop_it_by_name(site, server, status, error):
    server.usual = answer(status, error)
    server.url += "s/services/T00/B00/XXXX"
    site.raise_alerts(1)
    site.forward_all(server, 1, kind="slack").ends_with(1).says(error)
    assert site.saved_seqs() == [0]
