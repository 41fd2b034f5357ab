import pytest
from playwright.sync_api import expect


@pytest.fixture
def played(skirmish):
    """Archer moves in turn 1, and Edge falls in turn 2."""
    archer, edge = (skirmish.piece(name)["id"] for name in ("Archer", "Edge"))
    skirmish.act("next-turn")
    skirmish.act("place", piece=archer, to=[10, 12])
    skirmish.act("next-turn")
    skirmish.act("remove", piece=edge)
    return skirmish


def test_the_slider_replays_the_game_and_its_report_opens_on_a_phone(played, join):
    player = join(played, "/games#open", phone=True)
    page = player.page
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
    played.act("new-game")
    player = join(played, "/games")
    page = player.page
    first = page.locator(f"#games [data-game='{number}']")
    first.get_by_role("button", name="More").click()
    player.button("Delete").click()
    expect(first).not_to_be_attached()
    player.button("Undo").click()

    first.get_by_role("button", name="More").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export the whole game").click()
    page.keyboard.press("Escape")
    player.choose_file("Import", download.value.path())
    page.locator(f"[data-game='{number + 2}']").get_by_role("button", name="Resume").click()
    expect(player.log).to_contain_text("Edge is a casualty.")
    assert played.get("/games")["open"] == number + 2
