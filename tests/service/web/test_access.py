"""Network clients are simulated with the test client's REMOTE_ADDR."""

import io
import mimetypes
import re

import numpy as np
import pytest

from tablesight.service.web import network
from tablesight.service.web.access import Lan
from tablesight.vision.sources import drawn_source
from tests.rules.boards import document, unit

TABLE = document("measure", [unit("A", "Red", [10, 10])])
LAN = Lan("sesame", "http://laptop.test/?secret=sesame", lambda host: host == "laptop.test")
PHONE = {"environ_base": {"REMOTE_ADDR": "192.0.2.7"}, "base_url": "http://laptop.test"}
BEARER = {"Authorization": "Bearer sesame"}


def statuses(table, only=lambda rule: True, **options):
    """Of every route, by every method."""
    found = set()
    for rule in filter(only, table.app.url_map.iter_rules()):
        for method in rule.methods - {"OPTIONS"}:
            with table.client.open(re.sub("<.*?>", "1", rule.rule), method=method, **options) as response:
                found.add(response.status_code)
    return found


def test_without_lan_the_network_gets_nothing(evening):
    assert statuses(evening(TABLE), environ_base=PHONE["environ_base"], headers=BEARER) == {403}


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer sésame"}])
def test_without_the_secret_the_network_gets_nothing(evening, headers):
    assert statuses(evening(TABLE, lan=LAN), headers=headers, **PHONE) == {401}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_gets_nothing(evening, headers):
    assert statuses(evening(TABLE, lan=LAN), headers=headers) == {403}


def test_another_site_may_link_to_the_page_but_not_embed_the_picture(evening):
    client, headers = evening(TABLE).client, {"Sec-Fetch-Site": "cross-site"}
    assert [client.get(path, headers=headers).status_code for path in ("/", "/api/v1/picture")] == [200, 403]


def test_the_link_leaves_a_cookie_and_a_player_never_sees_the_laptops_part(evening):
    table = evening(TABLE, lan=LAN)
    welcome = table.client.get("/?secret=sesame", **PHONE)
    assert (welcome.location, "HttpOnly" in welcome.headers["Set-Cookie"]) == ("/", True)
    state = table.client.get("/api/v1/state", **PHONE).json
    assert (state["role"], state["laptop"], table.state["laptop"]) == ("player", None, {"link": LAN.link})
    with table.client.get("/api/v1/events", **PHONE) as stream:
        assert b"sesame" not in next(stream.response)


def test_a_player_plays_but_chooses_no_camera_url_or_file(evening):
    table = evening(TABLE, lan=LAN)
    body = {"id": "tap", "version": table.state["version"], "action": {"type": "next-turn"}}
    assert table.client.post("/api/v1/actions", json=body, headers=BEARER, **PHONE).status_code == 200

    def chooses(rule):
        return rule.endpoint.startswith("setup.") and rule.endpoint != "setup.photo"

    assert statuses(table, chooses, headers=BEARER, **PHONE) == {403}


def test_a_players_photo_does_not_replace_a_running_camera(evening):
    table = evening(TABLE, lan=LAN)

    def send():
        return table.client.post(
            "/api/v1/photo", data={"file": (io.BytesIO(b"?"), "a.jpg")}, headers=BEARER, **PHONE
        )

    assert send().status_code == 400
    table.referee.use_source(drawn_source(lambda: np.zeros((90, 160, 3), np.uint8), "Drawn", 1))
    assert send().status_code == 403


def test_the_page_allows_no_inline_script_and_its_modules_are_javascript(evening):
    mimetypes.add_type("text/plain", ".js")
    client = evening(TABLE).client
    page = client.get("/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    with client.get(re.search(r'<script[^>]* src="(.*?)"', page.text)[1]) as script:
        assert script.mimetype == "text/javascript"


def test_the_link_names_the_likeliest_address_and_survives_a_restart(evening, monkeypatch):
    addresses = ["127.0.0.1", "172.17.0.1", "192.168.1.20"]
    monkeypatch.setattr(network, "_addresses", lambda: addresses)
    table = evening()
    lan = network.lan_for(table.store, 8642)
    table.restart()
    assert network.lan_for(table.store, 8642).link == f"http://192.168.1.20:8642/?secret={lan.secret}"
    assert not lan.is_own_host("10.0.0.5")
    addresses.append("10.0.0.5")
    assert lan.is_own_host("10.0.0.5")
