from uuid import uuid4

import pytest
from playwright.sync_api import expect


@pytest.fixture
def played(skirmish):
    """Archer moves in turn 1, and Edge falls in turn 2."""
    archer, edge = (skirmish.piece(name)["id"] for name in ("Archer", "Edge"))
    turn = {"type": "next-turn"}
    actions = [
        turn,
        {"type": "place", "piece": archer, "to": [10, 12]},
        turn,
        {"type": "remove", "piece": edge},
    ]
    for action in actions:
        version = skirmish.get("/state")["version"]
        skirmish.send("POST", "/actions", {"id": uuid4().hex, "version": version, "action": action})
    return skirmish


def test_the_slider_replays_the_game_and_its_report_opens_on_a_phone(played, join):
    player = join(played, phone=True)
    page = player.page
    page.goto(f"{played.url}/games#open")
    edge, step = page.locator("[data-piece=u2]"), page.locator("[aria-current=step]")
    expect(edge).to_be_attached()
    player.button("Next step").click()
    expect(step).to_have_text("Archer moves 4.00 in of 6.")
    expect(page.locator(".overlay.is-route")).to_be_attached()
    page.get_by_role("slider").press("End")
    expect(edge).not_to_be_attached()
    expect(step).to_contain_text("Edge is a casualty.")
    player.button("Play").click()
    expect(edge).to_be_attached()

    with page.expect_popup() as opened:
        page.get_by_role("link", name="Report").click()
    report = opened.value
    expect(report.get_by_role("heading", level=1)).to_contain_text("<b>Blue</b>")
    expect(report.locator("header")).to_have_css("text-align", "center")
    assert [each.evaluate("document.documentElement.scrollWidth") for each in (page, report)] == [390, 390]


def test_a_game_is_deleted_brought_back_exported_imported_and_resumed(played, join):
    number = played.get("/games")["open"]
    played.new_game()
    player = join(played)
    page = player.page
    page.goto(f"{played.url}/games")
    first = page.locator(f"#games [data-game='{number}']")
    first.get_by_role("button", name="More").click()
    player.button("Delete").click()
    expect(first).not_to_be_attached()
    player.button("Undo").click()

    first.get_by_role("button", name="More").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export the whole game").click()
    page.keyboard.press("Escape")
    with page.expect_file_chooser() as chooser:
        player.button("Import").click()
    chooser.value.set_files(download.value.path())
    page.locator(f"[data-game='{number + 2}']").get_by_role("button", name="Resume").click()
    expect(player.log).to_contain_text("Edge is a casualty.")
    assert played.get("/games")["open"] == number + 2
