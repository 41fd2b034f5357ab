import json

import pytest
from playwright.sync_api import expect


def test_a_dragged_demo_model_is_seen_to_move_and_a_waypoint_corrects_its_route(demo, join):
    player = join(demo)
    player.drag(player.place_of("Hail"), (33.5, 11))
    expect(player.log.locator(".is-move")).to_contain_text("Hail")
    hail = demo.piece("Hail")
    assert hail["status"] == "seen"
    assert player.place_of("Hail") == pytest.approx((33.5, 11), abs=0.1)

    player.drag("Correct the route", (31.5, 11.6))
    expect(player.button("Clear waypoints")).to_be_visible()
    corrected = demo.piece("Hail")["move"]
    assert corrected["via"] == [pytest.approx([31.5, 11.6], abs=0.1)]
    assert corrected["cost"] > hail["move"]["cost"]


def test_an_overlong_move_asks(demo, join):
    player = join(demo)
    player.drag(player.place_of("Cinder"), (3, 3.9))
    accept = player.questions.get_by_role("button", name="Accept")
    expect(accept).to_be_visible()
    expect(player.page.locator(".layer-game .is-excess")).to_be_attached()
    expect(player.page.locator(".layer-game .is-ghost")).to_be_attached()

    player.button("Put it back").click()
    expect(player.questions).to_be_empty()
    expect(player.log.locator(".is-move")).to_have_count(0)

    player.drag(player.place_of("Hail"), (31, 2.5))
    accept.click()
    expect(player.questions).to_be_empty()
    expect(player.log.locator(".is-move")).to_contain_text("Hail")


def test_a_missing_piece_is_placed_and_turned_by_hand(skirmish, join):
    player = join(skirmish)
    player.button("Straggler not found").click()
    player.button("Place by hand").click()
    player.tap((25, 5))
    expect(player.page.get_by_role("button", name="Turn Straggler")).to_be_visible()
    assert player.place_of("Straggler") == pytest.approx((25, 5), abs=0.1)

    with player.page.expect_response("**/actions"):
        player.drag("Turn Straggler", (25, 10))
    assert skirmish.piece("Straggler")["place"]["facing"] == pytest.approx(90, abs=2)


def test_the_pointer_selects_and_measures_and_the_template_lists_what_it_touches(skirmish, join):
    """The demo has neither, so their news is added to the real state on its way to the page."""
    player = join(skirmish)
    state = skirmish.get("/state")
    archer, edge = (skirmish.piece(name)["id"] for name in ("Archer", "Edge"))
    template = {"text": "Too close to call: Edge.", "touches": [], "close": [edge]}
    news = [
        state,
        {**state, "cue": {"number": 1, "piece": archer, "spot": None}},
        {**state, "cue": {"number": 2, "piece": None, "spot": [6, 4]}, "template": template},
    ]
    stream = "".join(f"event: state\ndata: {json.dumps(each)}\n\n" for each in news)
    player.page.route("**/events", lambda route: route.fulfill(content_type="text/event-stream", body=stream))
    player.page.reload()
    expect(player.card).to_contain_text("Edge of Archer")
    expect(player.card.locator(".reading")).to_contain_text("7.50 in")
    expect(player.questions).to_contain_text(template["text"])
    expect(player.page.locator(".name.close")).to_contain_text("Edge")
