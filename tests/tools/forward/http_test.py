from forwarding import without_epochs


def test_alerts_arrive_as_json_lines_with_their_keys(site, server):
    site.raise_alerts(50, assets=["BTC", 'é"\\<\n\x1b'])
    site.forward_all(server, 50).ends_with(0)

    assert without_epochs(server.rows()) == site.stored()
    epoch = site.cursor().read_text().split()[3].partition(":")[0]
    assert {row["epoch"] for row in server.rows()} == {epoch}
    assert server.requests[0].headers["Content-Type"] == "application/x-ndjson"
    assert site.saved_seqs() == [50]
