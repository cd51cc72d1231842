"""Secrets reach the server, and nothing else."""

import base64
import json
from urllib.parse import quote, unquote

import pytest
from servers import answer

SECRET = "Zq7hunter2Xw9"


def assert_nothing_leaked(site, *secrets):
    texts = [forwarder.log for forwarder in site.forwarders]
    texts += [path.name + path.read_text() for path in site.cursors.glob("*")]
    for secret in (SECRET, *secrets):
        assert not [text for text in texts if secret.lower() in text.lower()]


@pytest.mark.parametrize(
    "form", ["{}", "\ufeff{}\r\n\r\n", "#Authorization: Bearer OLD\n  {}\u00a0\u200b \n"]
)
def test_a_file_is_read_however_it_was_saved(site, server, tmp_path, form):
    (tmp_path / "url").write_bytes(form.format(f"{server.url}/{SECRET}").encode())
    (tmp_path / "headers").write_bytes(form.format(f"X-Key: {SECRET}\r\nContent-Type: text/plain").encode())
    site.raise_alerts(1)
    files = ["--url-file", tmp_path / "url", "--header-file", tmp_path / "headers", "--header", "X-More: 1"]
    site.run(
        "forward", "http", "--name", site.engine.name, *files, "--from", "start", "--count", 1
    ).ends_with(0)

    (request,) = server.requests
    assert request.path == f"/hook/{SECRET}"
    assert (request.headers["X-Key"], request.headers["X-More"]) == (SECRET, "1")
    assert "OLD" not in str(request.headers)
    assert request.headers.get_all("Content-Type") == ["text/plain"]
    assert_nothing_leaked(site)


def test_the_environment_serves_where_there_is_no_flag(site, server):
    site.raise_alerts(1)
    common = ["--name", site.engine.name, "--from", "start", "--count", 1]
    headers = f"A: {SECRET}\nB: 2\n"
    site.run(
        "forward", "http", *common, TAPELINE_HTTP_URL=server.url, TAPELINE_HTTP_HEADERS=headers
    ).ends_with(0)
    site.run("forward", "slack", *common, TAPELINE_SLACK_URL=f"{server.url}/slack\n").ends_with(0)
    key = SECRET.ljust(32, "0")
    variables = {"TAPELINE_PAGERDUTY_KEY": key, "TAPELINE_PAGERDUTY_URL": f"{server.url}/overruled"}
    site.forward_all(server, 1, kind="pagerduty", **variables).ends_with(0)

    assert [request.path for request in server.requests] == ["/hook", "/hook/slack", "/hook"]
    assert (server.requests[0].headers["A"], server.requests[0].headers["B"]) == (SECRET, "2")
    assert json.loads(server.requests[2].body)["routing_key"] == key
    assert_nothing_leaked(site)


def test_a_servers_echo_is_told_without_its_secrets(site, server):
    def echo(status, text_of):
        return lambda handler: answer(status, f"denied: {text_of(handler.received)}")(handler)

    server.script = [
        echo(500, lambda request: json.dumps(request.path).replace("/", "\\/")),
        echo(500, lambda request: f"{unquote(request.path)} {quote(request.path, safe='').upper()}"),
        echo(403, lambda request: f"{request.headers['Authorization']} {request.headers['X-Key'][:-3]}..."),
    ]
    server.url = server.url.replace("//", "//bob:swordfish@") + f"/{SECRET}?token=op%65nsesame"
    site.raise_alerts(1)
    forwarder = site.forward_all(server, 1, "--header", "X-Key: Bearer abracadabra123").ends_with(1)

    assert forwarder.log.count("denied: ") == 3
    login = base64.b64encode(b"bob:swordfish").decode()
    assert server.requests[0].headers["Authorization"] == f"Basic {login}"
    assert_nothing_leaked(site, "swordfish", login.rstrip("="), "nsesame", "abracadabra")


def test_only_secrets_are_hidden(site, server):
    said = "Table default.alerts does not exist (at row 1), best_effort, query, version 24.1.8, password "
    server.usual = answer(404, said + "pw1")
    server.url += "?date_time_input_format=best_effort&async_insert=1&query=INSERT+INTO+alerts&password=pw1"
    site.raise_alerts(1)
    site.forward_all(server, 1, "--header", "X-ClickHouse-User: default").ends_with(1).says(said + "***")


def test_libcurls_messages_do_not_name_the_host(site, idle_server):
    idle_server.url += f"/{SECRET}"
    site.raise_alerts(1)
    site.forward_all(idle_server, 1).says("onnect").stop()
    assert_nothing_leaked(site, "127.0.0.1")


MISTAKES = {
    "forward http --ulr {url}": "--ulr",
    "forward http --ulr={url}": "--ulr",
    "forward http {url}": "not expected",
    "forward htp --url {url}": "subcommand",
    "forwrad http --url {url}": "--url",
    "forward http --url {url} -H{secret}": "-H",
    "forward http --url {url} --header Authorization: {secret}": "not expected",
    "forward http --url {url} --header {secret}": "Name: value",
    "forward http --url {url} --header X:{secret}\r\nY:1": "line break",
    "forward http --url {url} --header Content-Length:1": "cannot be set",
    "forward http --url {url} --url {url}": "--url",
    "forward http --count --url={url}": "--count",
    "forward http --from {url}": "not a cursor",
    "forward http --url-file {url}": "No such file",
    "forward http --url {url}\n{url}": "line 2 is another",
    "forward http --url file:///{secret}": "http:// or https://",
    "forward http --url 127.0.0.1/{secret}": "http:// or https://",
    "forward http --url http://[{secret}": "not valid",
    "forward http --url '{url}'": "in quotes",
    "foward kafka -X sasl.password={secret}": "-X",
    "feed --kafka 127.0.0.1:1 --topic t --partitions 3-1": "'3-1' is not a list of partitions such as 0,2,",
    "forward http": "$TAPELINE_HTTP_URL",
    "forward pagerduty --url {url} --kye {secret}": "--kye",
    "forward pagerduty --url {url} --key KEY={secret}": "key alone",
    "forward pagerduty --url {url} --key {secret}": "has 32 characters",
    "forward pagerduty --url {url} --key-file /dev/null": "is empty",
    "forward pagerduty --url {url} --key-file /dev/zero": "too long",
}


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_is_told_without_the_secret(idle_site, idle_server, command):
    arguments = command.format(url=f"{idle_server.url}/{SECRET}", secret=SECRET).split(" ")
    idle_site.run(*arguments).ends_with(2).says(MISTAKES[command])
    assert_nothing_leaked(idle_site)


def test_a_wrong_header_is_told_by_its_line(idle_site, idle_server, tmp_path):
    (tmp_path / "headers").write_text(f"# ours\nA: 1\n{SECRET}\n")
    idle_site.forward(idle_server, "--header-file", tmp_path / "headers").ends_with(2).says("headers:3: ")
    assert_nothing_leaked(idle_site)
