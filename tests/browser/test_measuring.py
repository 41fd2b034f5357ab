import pytest
from playwright.sync_api import expect


def test_two_spots_are_measured_where_they_were_tapped(skirmish, join):
    player = join(skirmish)
    player.tap((12, 4))
    player.tap((20, 10))
    distance, bound = player.reading()
    assert distance == pytest.approx(10, abs=bound)

    player.drag((20, 10), (27, 4))
    expect(player.card.locator(".reading")).to_contain_text("15.0")

    player.page.keyboard.press("Escape")
    player.button("Zoom in").click()
    player.tap((14, 9))
    player.tap((17, 13))
    distance, zoomed_bound = player.reading()
    assert distance == pytest.approx(5, abs=zoomed_bound)
    assert zoomed_bound < bound


def test_the_tape_measures_from_a_spot_on_a_piece_or_from_its_edge(skirmish, join):
    player = join(skirmish)
    player.button("Tape").click()
    player.tap("Archer")
    player.tap("Edge")
    distance, bound = player.reading()
    assert distance == pytest.approx(13, abs=bound)

    player.button("Edge of Archer").click()
    player.button("Edge of Edge").click()
    expect(player.card.locator(".reading")).to_have_text("12.00 in ± 0.10")


def test_the_keyboard_measures_and_aims(skirmish, join):
    player = join(skirmish)
    player.page.locator("#map").focus()
    for key in ["ArrowUp"] * 3 + ["Enter"] + ["ArrowUp"] * 4 + ["Enter"]:
        player.page.keyboard.press(key)
    inch = player.pixel((1, 0))[0] - player.pixel((0, 0))[0]
    distance, bound = player.reading()
    assert distance == pytest.approx(4 * 24 / inch, abs=bound)

    player.page.keyboard.press("Escape")
    player.button("Archer").press("Enter")
    player.card.get_by_role("button", name="Too close to call").press("Enter")
    expect(player.card.locator(".ruling")).to_be_visible()
    expect(player.card).to_be_focused()
