"""A page that loses touch with the server, or whose server can't save."""

from playwright.sync_api import expect

from tests.browser.player import Player

_WATCH_STREAMS = """
    window.streams = [];
    window.EventSource = class extends EventSource {
        constructor(url) { super(url); streams.push(this); }
    };
"""
_OPEN_STREAMS = "streams.filter((stream) => stream.readyState !== EventSource.CLOSED).length"
# A headless tab is never really hidden.
_SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_hidden_tab_closes_its_stream_and_catches_up(skirmish, join):
    page, rival = join(skirmish).page, join(skirmish)
    page.add_init_script(_WATCH_STREAMS)
    page.reload()
    expect(page.locator("#turn")).to_have_text("Set-up")
    page.evaluate(_SET_HIDDEN, True)
    assert page.evaluate(_OPEN_STREAMS) == 0

    rival.button("Start the game").click()
    expect(rival.page.locator("#turn")).to_have_text("Turn 1")
    expect(page.locator("#turn")).to_have_text("Set-up")
    page.evaluate(_SET_HIDDEN, False)
    expect(page.locator("#turn")).to_have_text("Turn 1")
    assert page.evaluate(_OPEN_STREAMS) == 1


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
    entry = skirmish.act("roll")
    tabs[0].evaluate(_SET_HIDDEN, False)
    for tab in (tabs[0], tabs[-1]):
        expect(tab.locator("#log")).to_contain_text(entry["text"])
