import http.client
import json
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from support.traffic import TEAMS, drawn, requests

import ownbench
from ownbench.api.workspace import workbench


def call(url, body=None, **headers):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json", **headers})
    with urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)


def click(link, item, action="label", value="billing"):
    return call(f"{link}/click", {"round": 1, "item": item["id"], "action": action, "value": value})


def refusal(*arguments, **headers):
    with pytest.raises(urllib.error.HTTPError) as caught:
        call(*arguments, **headers)
    caught.value.close()
    return caught.value.code


def saved():
    with workbench(None, None) as bench:
        return bench.labelling.ratings()


def test_links_host_and_origin(start):
    drawn(requests(6))
    _, links = start()
    link = links["rater-1"]
    item = call(f"{link}/state")["item"]
    body = {"round": 1, "item": item["id"], "action": "label", "value": "billing"}
    assert urlsplit(link).hostname == "127.0.0.1"
    assert refusal(f"{link}x/state") == refusal(link.partition("/r/")[0] + "/") == 404
    assert refusal(f"{link}/state", Host="rebound.example") == 403
    assert refusal(f"{link}/click", body, Origin="http://elsewhere.example") == 403
    assert refusal(f"{link}/click", body, **{"Content-Type": "text/plain"}) == 415
    assert refusal(f"{link}/click", [1]) == refusal(f"{link}/click", {**body, "value": 3}) == 400
    for change in ({"value": "nonsense"}, {"action": "adjudicate"}, {"item": "none"}, {"round": 0}):
        assert refusal(f"{link}/click", body | change) == 409
    assert saved() == []
    assert call(f"{link}/click", body, Origin=link.partition("/r/")[0])["done"] == 1


def test_a_rater_is_sent_nothing_that_depends_on_anothers_label(start):
    payloads = []
    for project, value in (("a", "billing"), ("b", "returns")):
        drawn(requests(6), project=project)
        _, links = start("--project", project)
        click(links["rater-1"], call(f"{links['rater-1']}/state")["item"], value=value)
        first = call(f"{links['rater-2']}/state")
        payloads.append(
            [first, click(links["rater-2"], first["item"]), call(f"{links['rater-2']}/undo", {})]
        )
    assert payloads[0] == payloads[1]
    assert not set(TEAMS) & set(json.dumps(payloads[0][0]["item"]).split('"')), (
        "nor the given reference"
    )


def test_ten_raters_and_a_killed_server_lose_no_saved_label(start):
    drawn(requests(150))
    process, links = start(*(word for n in range(10) for word in ("--rater", f"r{n}")))
    acknowledged, enough = [], threading.Event()

    def work(name):
        try:
            state = call(f"{links[name]}/state")
            while item := state["item"]:
                state = click(links[name], item)
                acknowledged.append((item["id"], name, "billing"))
                if len(acknowledged) >= 120:
                    enough.set()
        except urllib.error.HTTPError:
            raise
        except (OSError, http.client.HTTPException):
            return

    names = [name for name in links if name != "adjudicator"]
    with ThreadPoolExecutor(10) as pool:
        working = pool.map(work, names)
        assert enough.wait(60)
        process.kill()
        list(working)
    assert set(acknowledged) <= set(saved())
    assert len(saved()) < 300

    tokens = {name: urlsplit(link).path for name, link in links.items()}
    _, links = start()
    assert {name: urlsplit(link).path for name, link in links.items()} == tokens
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(work, names))
    assert ownbench.status()[0].labels == {"agreed": 150}
    assert len(saved()) <= 320
    assert len(ownbench.ledger().people) == 10
