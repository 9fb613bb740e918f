"""The HTML page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import arena

NAME = '<img src=x onerror="alert(1)"></script>'


@pytest.fixture
def page(home):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    arena.freeze(NAME, "lowest")
    arena.tournament("centre", "fair_d1", NAME, seeds=range(16))
    arena.leaderboard(output="board.html")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        complaints, requests = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: complaints.append(dialog))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((home / "board.html").as_uri())
        yield page
        assert complaints == []
        assert set(requests) == {page.url}


def test_the_page_sorts_replays_and_fits_a_phone(page):
    names = page.locator(".standings .name")
    expect(names).to_have_text(["fair_d1", NAME, "centre"])
    heading = page.get_by_role("button", name="mean(score)")
    heading.click()
    heading.press("Enter")
    expect(names).to_have_text(["centre", NAME, "fair_d1"])

    titles = page.locator("figcaption").all_inner_texts()
    assert {"Scores", "Survival", "Strength against time", "Score against moves"} < set(titles)

    best = max(
        (row for row in arena.export() if row["policy"] == "fair_d1"), key=lambda row: row["score"]
    )
    pane, counter = page.locator(".pane"), page.locator("output")
    opening = pane.locator(".board").inner_html()
    page.get_by_role("button", name="Next move").click()
    expect(pane).to_contain_text(f"Move 1: played {best['actions'][0]}")
    assert pane.locator(".board").inner_html() != opening
    page.locator(".panes").press("End")
    expect(pane).to_contain_text(f"Score {best['score']:,}")

    page.get_by_label("Beside it").select_option(label=NAME)
    expect(pane.locator("b")).to_have_text(["fair_d1", NAME])
    page.get_by_role("button", name="Play").click()
    expect(counter).not_to_contain_text("Move 0 of")
    page.get_by_role("button", name="Pause").click()

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("policy", ["fair_d1", "expectimax(depth=1, samples=2)"])
def test_marks_gridlines_and_ticks_share_one_scale(page, policy):
    run = arena.tournament("centre", policy, seeds=range(16, 32)).run
    arena.leaderboard(run, output="board.html")
    page.reload()
    plot = page.locator(".rows").first
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 700})
        parts = (".track", ".backdrop", ".ticks")
        boxes = [plot.locator(part).first.bounding_box() for part in parts]
        assert len({(round(box["x"]), round(box["width"])) for box in boxes}) == 1
