"""The HTML page, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

import arena

NAME = '<img src=x onerror="alert(1)"></script>'


@pytest.fixture
def page(home, browser):
    arena.freeze(NAME, "lowest")
    arena.tournament("centre", "fair_d1", NAME, seeds=range(16))
    arena.leaderboard(output="board.html")
    return browser((home / "board.html").as_uri())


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
    expect(pane).to_contain_text(f"in column {best['actions'][0]}")
    assert pane.locator(".board").inner_html() != opening
    expect(pane.locator(".last-move")).to_have_count(1)
    page.locator(".panes").press("End")
    expect(pane).to_contain_text(f"fair_d1 scored {best['score']:,} after {best['moves']} moves")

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
@pytest.mark.slow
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


def test_the_replay_menus_keep_the_chosen_game_and_agree_with_it_after_back(page):
    policy, game, other = (page.locator(f"[name={it}]") for it in ("policy", "game", "other"))

    def assert_agreed():
        name, chosen = (each.locator("option:checked").inner_text() for each in (policy, game))
        page.locator(".panes").press("End")
        score = re.search(r"([\d,]+) on seed", chosen)[1]
        expect(page.locator(".pane").first).to_contain_text(f"{name} scored {score} after")

    policy.select_option(label="centre")
    seen = set()
    for index in range(game.locator("option").count()):
        other.select_option(label="Nobody")
        game.select_option(index=index)
        other.select_option(label="fair_d1")
        expect(game).to_have_value(str(index))
        assert_agreed()
        seen.add((page.locator(".pane").count(), page.locator(".missing").count()))
    assert seen == {(2, 0), (1, 1)}
    page.goto("about:blank")
    page.go_back()
    assert_agreed()


def test_a_phone_keeps_names_in_view_and_shows_intervals_and_terms(page):
    page.set_viewport_size({"width": 360, "height": 700})
    table = page.get_by_role("region", name="Standings")
    table.evaluate("(it) => { it.scrollLeft = it.scrollWidth; }")
    assert table.evaluate("(it) => it.scrollLeft") > 300
    expect(table.locator(".name").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".matrix small").first).to_be_visible()
    expect(page.locator(".matrix small").first).to_contain_text(" to ")
    terms = set(page.locator("#terms dt").all_inner_texts())
    assert {"exploratory", "unmetered", "work", "fingerprint"} < terms and "nElo" not in terms
    assert page.title() == "drop7 · Leaderboard"


def test_a_match_has_a_page_with_its_verdict_its_test_and_its_replays(page):
    arena.match("fair_d1", NAME, sprt=(0, 50_000), seeds=range(200), output="board.html")
    page.reload()
    assert page.title() == f"PASS · fair_d1 against {NAME}"
    expect(page.locator(".lead")).to_contain_text(f"more than {NAME} over")
    expect(page.locator("figcaption").first).to_have_text("Sequential test")
    expect(page.locator(".board")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_standings_fit_a_laptop_and_the_theme_outlasts_a_reload(page, toys):
    sides = (f"a_rather_long_name_{level}=bid(level={level / 3})" for level in range(5))
    run = arena.tournament(*sides, game="duel", seeds=range(400)).run
    arena.leaderboard(run, output="board.html")
    page.set_viewport_size({"width": 1280, "height": 700})
    page.reload()
    page.get_by_role("button", name="Light or dark").click()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.wait_for_timeout(500)  # Chromium saves its storage a moment later.
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    assert page.get_by_role("region", name="Standings").evaluate(
        "(it) => it.scrollWidth <= it.clientWidth"
    )
    page.locator("figure .row").first.hover()
    assert (
        page.locator("figure").first.locator(".dimmed").count()
        == page.locator(".dimmed").count()
        == 4
    )
    for game in range(page.locator("[name=game] option").count()):
        page.locator("[name=game]").select_option(index=game)
        page.get_by_label("Beside it").select_option(index=3)
        names = [it.locator("b").all_inner_texts() for it in page.locator(".pane").all()]
        others = [[it for it in each if not re.search("_[42]\\)", it)] for each in names]
        assert len(names) == 2 and others[0] == others[1]
