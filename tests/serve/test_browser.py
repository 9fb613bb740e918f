"""The server's pages and the static site, in Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import arena

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
DESK = {"viewport": {"width": 1280, "height": 800}}
SCREENS = {
    f"{size} {theme}": options | {"color_scheme": theme}
    for size, options in {"wide": DESK, "narrow": PHONE}.items()
    for theme in ("light", "dark")
}
CARELESS = """
    import time
    def act(view, budget):
        time.sleep(0.02)
        budget.notes = {"plan": "<b>always</b> call"}
        if "K" in view.describe():
            raise ValueError("what is a king?")
        return 1
"""
ROSTER = """
    game = "openspiel:kuhn_poker"
    on_fault = "forfeit"
    cohort = "probe:60"
    [sides]
    careless = "careless.py"
    steady = "random"
"""


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def swipe_up(page, target):
    target.scroll_into_view_if_needed()
    box, session = target.bounding_box(), page.context.new_cdp_session(page)
    x, y, before = (
        box["x"] + box["width"] / 2,
        box["y"] + box["height"] / 2,
        page.evaluate("scrollY"),
    )
    for kind, by in [("touchStart", 0), *(("touchMove", 15 * step) for step in range(1, 8))]:
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - by}]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_timeout(300)
    assert page.evaluate("scrollY") > before


def find_the_forfeit_and_read_a_hand(page):
    """From the page of the side `careless`."""
    page.get_by_label("Fault").select_option("own")
    rows = page.locator(".games tbody tr")
    forfeits = sum(any(it["forfeit"] for it in row["seats"]) for row in arena.export())
    expect(rows).to_have_count(forfeits)
    expect(rows.first).to_contain_text("careless raised ValueError: what is a king?")
    assert_fits(page)
    rows.first.get_by_role("link").click()
    expect(page.locator("p.line")).to_contain_text("forfeited at move")
    page.locator(".panes").press("End")
    expect(page.locator(".pane")).to_contain_text("Your card is K.")
    assert_fits(page)
    page.go_back()
    page.get_by_label("Fault").select_option("none")
    expect(page.locator(".games tr[data-fault=own]")).to_have_count(0)
    rows.first.get_by_role("link").click()
    for _ in range(2):
        page.get_by_role("button", name="Next move").click()
    hand = re.compile(r"Seat 0 holds [JQK], and has put in \d.*Pot: [2-4].*Move 2:", re.DOTALL)
    expect(page.locator(".pane")).to_contain_text(hand)
    page.reload()  # as whoever is sent this address would see it
    expect(page.locator(".pane")).to_contain_text(hand)
    page.get_by_role("button", name="Previous move").click()
    expect(page.locator(".pane")).to_contain_text("plan: <b>always</b> call")


@pytest.mark.parametrize("screen", SCREENS)
def test_a_test_is_queued_from_the_form_watched_and_read(serve, browser, write, screen):
    write("careless.py", CARELESS)
    write("team.toml", ROSTER)
    server = serve("--workers", 1)
    runs = browser(server.address, **SCREENS[screen])
    assert runs.url == f"{server.url}/"
    shade = runs.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.findall(r"\d+", shade)[0]) < 128) == ("dark" in screen)
    page = runs.context.new_page()
    page.goto(f"{server.url}/new")
    page.get_by_label("Your name").fill("<i>Ann</i>")
    page.get_by_label("Clock").fill("soon")
    page.get_by_role("button", name="Queue it").click()
    expect(page.get_by_role("alert")).to_contain_text("Malformed clock", timeout=60_000)
    assert_fits(page)
    page.get_by_label("Clock").fill("")
    page.get_by_role("button", name="Queue it").click()
    expect(page.locator(".lead")).to_contain_text("UNFINISHED", timeout=60_000)
    page.evaluate("window.isTheSamePage = true")
    expect(page.locator(".lead")).to_contain_text("careless forfeited", timeout=90_000)
    assert page.evaluate("window.isTheSamePage")
    expect(runs.get_by_label("Other runs")).to_contain_text("<i>Ann</i>", timeout=30_000)
    for each in (runs, page):
        assert_fits(each)
    if "narrow" in screen:
        swipe_up(page, page.locator(".ridges .row").first)
        expect(page.locator(".dimmed")).to_have_count(0)
    page.locator(".sides").get_by_role("link", name="careless").click()
    find_the_forfeit_and_read_a_hand(page)


def test_a_run_is_steered_from_the_list_which_shows_its_test(serve, browser, toys):
    server = serve("--workers", 1)
    sides = ("bid(pause=0.002)", "bid(pause=0.001, level=0.001)")
    run = server.submit("match", *sides, game="duel", sprt=[-0.01, 0.01])
    page = browser(server.address)
    row = page.locator(f"[data-run='{run}']")
    figures = re.compile(r"running.*of at most.*Elo.*LLR[-+]\d", re.DOTALL)
    expect(row).to_contain_text(figures, timeout=60_000)
    row.get_by_label("Priority").fill("7")
    row.get_by_role("button", name="Set").click()
    row.get_by_role("button", name="Pause").click()
    expect(row.locator(".badge")).to_have_text("paused")
    assert server.line(run)["priority"] == 7
    row.get_by_role("link").click()
    expect(page.locator("figcaption")).to_have_text("Sequential test")


@pytest.mark.parametrize("screen", ["wide light", "narrow dark"])
def test_the_static_site_is_the_same_without_a_server(browser, write, home, screen):
    write("careless.py", CARELESS)
    write("site/mine.html", "not Arena's")
    write("gone.py", "def act(view):\n    return 0")
    write("team.toml", f"{ROSTER}    gone = 'gone.py'\n")
    arena.tournament(roster="team.toml", output="site/")
    assert Path("site/side-gone.html").exists()
    write("team.toml", ROSTER)
    arena.tournament(roster="team.toml")
    arena.leaderboard(roster="team.toml", output="site/")
    assert Path("site/mine.html").exists() and not Path("site/side-gone.html").exists()
    assert not any("Traceback" in each.read_text() for each in Path("site").iterdir())
    page = browser((home / "site/index.html").as_uri(), **SCREENS[screen])
    page.get_by_role("link", name="careless").click()
    expect(page.locator("dl").first).to_contain_text("all its 120 games, and 120 of them")
    find_the_forfeit_and_read_a_hand(page)
