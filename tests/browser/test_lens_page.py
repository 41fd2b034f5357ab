"""The lens page, served in this process so that the test can hold the board up to its camera."""

import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from tablesight.calibration.lens_files import read_lens_file
from tests.calibration.boards import FOCAL, TOUR, HeldBoard, picture, write
from tests.service.evening import Evening


@pytest.fixture
def night(tmp_path):
    evening = Evening(tmp_path)
    yield evening
    evening.close()


@pytest.fixture
def open_page(browser, night):
    server = make_server("127.0.0.1", 0, night.app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    context, errors = browser.new_context(), []

    def open_at(width):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 844})
        page.on("pageerror", errors.append)
        page.goto(f"http://127.0.0.1:{server.port}/lens")
        return page

    yield open_at
    context.close()
    server.shutdown()
    server.server_close()
    assert errors == []


def test_hands_free_views_end_in_a_saved_lens(open_page, night):
    camera = HeldBoard()
    night.referee.use_source(camera)
    page = open_page(1440)
    expect(page.locator("#hint")).to_contain_text("top left")
    page.get_by_role("button", name="Take views hands-free").press("Enter")
    expect(page.locator("#note")).to_contain_text("can't be seen")
    for count, step in enumerate(TOUR[:7], 1):
        camera.hold(picture(*step))
        expect(page.locator("#coverage polygon")).to_have_count(count)
    expect(page.get_by_role("img", name="The whole picture is covered")).to_be_visible()
    expect(page.get_by_role("button", name="Take views hands-free")).to_be_focused()
    page.get_by_role("button", name="Use it for Webcam").press("Enter")
    expect(page.locator("#outcome")).to_contain_text("Webcam uses this lens from now on")
    assert night.referee.lenses.calibrated("Webcam").focal[0] == pytest.approx(FOCAL, rel=0.01)


def test_photos_end_in_a_lens_file_on_a_narrow_screen(open_page, tmp_path):
    page = open_page(390)
    photos = write(tmp_path, [picture(*step) for step in TOUR])
    page.locator("input[type=file]").set_input_files([photos[0], *photos[:3]])
    expect(page.locator("#note")).to_contain_text("view-0.jpg is left out")
    expect(page.locator("#outcome")).to_contain_text("At least 6")
    page.locator("input[type=file]").set_input_files(photos[3:])
    expect(page.locator("summary")).to_have_text("8 views")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download lens.yml").click()
    assert read_lens_file(download.value.path()).focal[0] == pytest.approx(FOCAL, rel=0.01)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("summary").click()
    page.get_by_role("button", name="Remove view 2").click()
    page.get_by_role("button", name="Start again").click()
    expect(page.locator("#coverage polygon")).to_have_count(0)
