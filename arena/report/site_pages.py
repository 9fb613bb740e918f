"""The pages around reports: the list of runs, a side's games, one game, and the form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import asdict

from arena.design.loader import Loader
from arena.design.request import Options
from arena.plugin.drawing import Tile
from arena.procedures.lines import RunLine
from arena.report import board
from arena.report.game_index import GameFilter, GameIndex, IndexedSide, ListedGame
from arena.report.replay_data import Detail, game_data
from arena.report.replays import Replay, first_line, game_of, replay_of
from arena.report.site import Site
from arena.report.templating import render
from arena.seeds.ranges import spell

# The options that the form offers, each with its title and its help.
FORM_OPTIONS = {
    "sprt": ("Sequential test", "Its two hypotheses, in Elo or in the game's points: 0,5."),
    "cohort": ("Cohort", "The seeds: probe:500, or validation:500 to confirm."),
    "clock": ("Clock", "Seconds a game, and added each move: 8+0.08."),
    "time": ("Time a move", "In milliseconds."),
    "work": ("Work a move", "Such as nodes."),
}
MOST_FRAMES = 20_000  # of one game's page
_LONGEST_ASIDE = 20_000


@dataclass(frozen=True)
class RosterChoice:
    name: str
    sides: list[str] = field(default_factory=list)
    options: Options = field(default_factory=Options)
    error: str | None = None
    has_versions: bool = False


@dataclass(frozen=True, kw_only=True)
class _GameRow:
    game: ListedGame
    link: str | None
    seed: str
    opponents: list[IndexedSide]
    against: str
    end: str
    causes: list[str]


def message_page(site: Site, heading: str, text: str) -> str:
    return render("message.html", site, heading=heading, title=heading, text=text)


def runs_page(
    site: Site,
    queue: Sequence[RunLine],
    queued: int,
    others: Sequence[RunLine],
    older: str | None,
    is_later_page: bool,
) -> str:
    """`queue` is the start of the queue, which has so many runs `queued`."""
    return render(
        "runs.html",
        site,
        heading="Runs",
        title="Runs · Arena",
        is_live=True,
        queue=queue,
        queued=queued,
        others=others,
        older=older,
        is_later_page=is_later_page,
    )


def form_page(
    site: Site, rosters: Sequence[RosterChoice], fields: Mapping[str, str], error: str | None
) -> str:
    usable = [each for each in rosters if not each.error]
    chosen = next(
        (it for it in usable if it.name == fields.get("roster")), next(iter(usable), None)
    )
    options = [
        (name, title, help, _as_typed(chosen and getattr(chosen.options, name)))
        for name, (title, help) in FORM_OPTIONS.items()
    ]
    return render(
        "form.html",
        site,
        heading="New test",
        title="New test · Arena",
        rosters=rosters,
        roster=chosen,
        options=options,
        fields=fields,
        error=error,
    )


def _as_typed(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_as_typed, value))
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def side_page(
    site: Site,
    index: GameIndex,
    side: IndexedSide,
    games: Sequence[ListedGame],
    wanted: GameFilter,
    *,
    line: RunLine | None = None,
    after: str | None = None,
    others: Sequence[RunLine] = (),
    facts: Sequence[tuple[str, str]] = (),
) -> str:
    """`others` are the other runs that it plays in."""
    query, first = asdict(wanted), side.policies[0]
    parts = [holder.part for holder in index.holders]
    own = [("Spec", first.label), ("Fingerprint", first.fingerprint)]
    own += [("Commit", f"{first.commit.id} {first.commit.subject}")] if first.commit else []
    members = ", ".join(dict.fromkeys(each.member or "" for each in side.policies))
    return render(
        "side.html",
        site,
        heading=side.label,
        title=f"{side.label} · games",
        trail=[(line.title, site.run(line.run))] if line else [],
        is_live=bool(line and line.verdict == "unfinished"),
        facts=[*facts, *([("Members", members)] if first.group else own)],
        rows=[_game_row(site, index, each) for each in games],
        wanted=wanted,
        opponents=index.opponents(side),
        has_results=any(it.game.seats > 1 or it.game.scoring == "outcome" for it in parts),
        has_steps=len(index.holders) > 1,
        first=wanted.after and site.side(index.run, side, **query | {"after": None}),
        later=after and site.side(index.run, side, **query | {"after": after}),
        others=others,
    )


def _game_row(site: Site, index: GameIndex, game: ListedGame) -> _GameRow:
    holder, outline, seated = game.holder, game.outline, game.sitting.seated
    others = [side for seat, side in enumerate(seated) if seat not in game.sitting.seats]
    lineup = holder.lineups[game.slot].id
    failures = holder.store.runs.forfeits(lineup, outline.seed) if game.at_fault else {}

    def cause(seat: int) -> str:
        kind, row = outline.seats[seat].forfeit, failures.get(seat)
        what = first_line(row.message) if row else f"had a fault: {kind}"
        return f"{index.label_of(seated[seat])} {what if kind else 'ran out of time'}"

    return _GameRow(
        game=game,
        link=site.game(game),
        seed=spell(outline.seed),
        opponents=list(map(index.side_of, others)),
        against=", ".join(dict.fromkeys(map(index.label_of, others))),
        end=board.end_text(outline.end),
        causes=list(map(cause, game.at_fault)),
    )


def game_page(
    loader: Loader, site: Site, index: GameIndex, game: ListedGame, most: int = MOST_FRAMES
) -> str:
    holder, seated = game.holder, game.sitting.seated
    lineup, live = holder.lineups[game.slot], game_of(loader, holder)
    record = holder.store.games.get(lineup, game.outline.seed)
    assert record
    replay = replay_of(live, holder, lineup, record, list(map(index.label_of, seated)), most)
    side = index.side_of(seated[game.seat])
    trail = [(f"Run {index.run}", site.run(index.run)), (side.label, site.side(index.run, side))]
    return replay_page(replay, live.members.tiles, site, [each for each in trail if each[1]])


def replay_page(
    replay: Replay,
    tiles: Mapping[str, Tile],
    site: Site | None = None,
    trail: Sequence[tuple[str, str | None]] = (),
) -> str:
    """A folder of pages is made to be published, so it has no traceback and names no machine."""
    site = site or Site()
    is_own = not (site.is_public or site.shares_assets)
    detail = Detail(longest=_LONGEST_ASIDE, notes=not site.is_public, logs=is_own)
    heading = " against ".join(dict.fromkeys(replay.policies))
    return render(
        "game.html",
        site,
        heading=heading,
        title=f"{heading} · seed {spell(replay.seed)}",
        trail=trail,
        replay=replay,
        seed=spell(replay.seed),
        machine=replay.machine if site.is_served else None,
        result=board.result_text(replay),
        faults=[(board.fault_text(replay, it), it.detail * is_own) for it in replay.faults],
        data=game_data(replay, tiles, detail) if replay.frames else None,
    )
