from playwright.sync_api import expect

from tests.browser.player import Player
from tests.browser.test_page import _SET_HIDDEN


def test_a_seventh_tab_loads_and_acts_although_a_browser_allows_six_connections(skirmish, join):
    tabs = [join(skirmish).page]
    while len(tabs) < 7:
        tabs[-1].evaluate(_SET_HIDDEN, True)
        tabs.append(tabs[0].context.new_page())
        tabs[-1].goto(skirmish.url)
        expect(tabs[-1].locator("#turn")).to_have_text("Set-up")
    seventh = Player(tabs[-1], skirmish, touch=False)
    seventh.button("Start the game").click()
    expect(seventh.log).to_contain_text("Turn 1")
    roll = {"id": "seventh", "version": skirmish.get("/state")["version"], "action": {"type": "roll"}}
    entry = skirmish.send("POST", "/actions", roll)["entry"]
    tabs[0].evaluate(_SET_HIDDEN, False)
    for tab in (tabs[0], tabs[-1]):
        expect(tab.locator("#log")).to_contain_text(entry["text"])
