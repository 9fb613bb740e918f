"""Registers a table of scores from elsewhere, so that its sides can be ranked and compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.coordinator.proposal import Proposal
from arena.design.imported import (
    ANY_GAME,
    IMPORT,
    check_scores,
    design_of_scores,
    hash_of,
    imported_side,
    spellings_of,
    unplayable,
)
from arena.design.loader import Loader
from arena.design.model import Participants
from arena.design.naming import MAX_POLICIES, checked_name
from arena.design.rosters.file import GameTable, Roster
from arena.design.score_file import ScoreRow, read_scores
from arena.design.sides import Side, squeezed
from arena.errors import InputError
from arena.events import Caution, Notice
from arena.play.games import checked_range
from arena.play.records import NO_CAP
from arena.specs.entries import GameEntry
from arena.specs.recipe import digest
from arena.specs.toml_file import at
from arena.store.scores import Scores

Version = tuple[str, int | None]  # a side, and its step
Members = dict[str | None, list[ScoreRow]]


def propose_scores(
    loader: Loader, path: Path, roster: Roster | None, score_range: Sequence[float] | None
) -> Proposal:
    """A roster's suite says how to normalise the games. Without one, they are left as given."""
    table: dict[str | None, dict[Version, Members]] = defaultdict(lambda: defaultdict(dict))
    rows, ignored = read_scores(path)
    if ignored:
        loader.emit(Caution(f"These columns of {path} are ignored: {', '.join(ignored)}."))
    for row in _with_one_spelling(path, rows):
        table[row.game][row.side, row.step].setdefault(row.member, []).append(row)
    versions = list(dict.fromkeys(version for own in table.values() for version in own))
    _check_table(path, table, versions)
    scores, cast = dict[str, Scores](), []
    # Bounds draw by fingerprint, so no name is in one. Twins are told apart by their order.
    contents = {it: _content(path, (own[it] for own in table.values())) for it in versions}
    keys = {
        version: f"{content}.{list(contents.values())[:place].count(content)}"
        for place, (version, content) in enumerate(contents.items())
    }
    for game, own in table.items():
        sides = [
            it
            for version in versions
            for it in _sides(
                path, version, f"{keys[version]}.{list(table).index(game)}", own[version], scores
            )
        ]
        part = Participants(
            game=_game(game), policies=sides, score_range=checked_range(score_range)
        )
        scale = _scale(roster, game) if roster else None
        if scale or len(table) > 1:
            part = replace(
                part, name=game, low=scale.low if scale else 0.0, high=scale.high if scale else 1.0
            )
        cast.append(part)
    if len(table) > 1 and not roster:
        text = (
            "The scores are taken as normalised already. If they are not, give a suite: --roster."
        )
        loader.emit(Notice(text))
    for name in dict.fromkeys(
        side for side, _ in versions if loader.resolver.is_name("policy", side)
    ):
        loader.emit(Notice(f"{name} is also a policy here, so call these scores imported:{name}."))
    with loader.store.writing():
        loader.store.scores.add(scores)
        for part in cast:
            check_scores(loader.store, part)
    design = design_of_scores(loader.store, cast)
    return Proposal(
        replace(design, in_order=any(step is not None for _, step in versions)), own_kind=IMPORT
    )


def _with_one_spelling(path: Path, rows: list[ScoreRow]) -> list[ScoreRow]:
    """Names that differ only in case or spacing are one, as they are everywhere else."""
    first: dict[object, str] = {}

    def spelt(column: str, name: str | None, line: int) -> str | None:
        if name is not None and (column, squeezed(name)) not in first:
            with at(path, f"line {line}"):
                first[column, squeezed(name)] = checked_name(name)
        return name and first[column, squeezed(name)]

    return [
        row._replace(
            side=spelt("side", row.side, row.line) or "",
            game=spelt("game", row.game, row.line),
            member=spelt("member", row.member, row.line),
        )
        for row in rows
    ]


def _check_table(
    path: Path, table: dict[str | None, dict[Version, Members]], versions: list[Version]
) -> None:
    if None in table and len(table) > 1:
        raise _blank(path, next(iter(table[None].values())), "game")
    for side, step in versions:
        title, own = (
            _title(side, step),
            {game: it.get((side, step), {}) for game, it in table.items()},
        )
        if step is None and sum(name == side for name, _ in versions) > 1:
            raise _blank(path, next(filter(None, own.values())), "step")
        for game, members in own.items():
            if None in members and len(members) > 1:
                raise _blank(path, {None: members[None]}, "member")
            if len(members) != (most := max(map(len, own.values()))):
                raise InputError(
                    f"{path}: {title} has {len(members)} of its {most} members in {game}. Give it"
                    " as many in every game, or remove that game: to drop its worst would flatter"
                    " it."
                )
    if (count := sum(map(len, next(iter(table.values())).values()))) > MAX_POLICIES * 10:
        raise InputError(
            f"{path} has {count:,} members in a game, over the limit of {MAX_POLICIES * 10:,}."
        )


def _blank(path: Path, members: Members, column: str) -> InputError:
    line = next(iter(members.values()))[0].line
    return InputError(
        f"{path}, line {line}: it has no {column}, and rows like it have. Fill it in."
    )


def _title(side: str, step: int | None) -> str:
    return side if step is None else f"{side}@{step}"


def _content(path: Path, games: Iterable[Members]) -> str:
    return digest(sorted(hash_of(_scores(path, it)) for own in games for it in own.values()))


def _sides(
    path: Path, version: Version, key: str, members: Members, scores: dict[str, Scores]
) -> list[Side]:
    """One for each member. Their scores are added to `scores`."""
    title, sides = _title(*version), []
    for place, member in enumerate(sorted(members, key=lambda it: (len(it or ""), it))):
        group, own = title if len(members) > 1 else None, _scores(path, members[member])
        side = imported_side(
            f"{title}/{member}" if group else title,
            "entrant",
            key=f"{key}.{place}",
            scores=hash_of(own),
        )
        series = None if version[1] is None else version[0]
        sides.append(
            replace(side, group=group, series=series, step=version[1], scores_from=path.name)
        )
        scores[side.fingerprint] = own
    return sides


def _scores(path: Path, rows: list[ScoreRow]) -> Scores:
    """In an order that does not depend on the file's."""
    if all(row.seed is None for row in rows):
        return Scores(None, sorted(row.score for row in rows))
    by_seed: dict[int, ScoreRow] = {}
    for row in rows:
        if row.seed is None:
            raise _blank(path, {None: [row]}, "seed")
        if (first := by_seed.setdefault(row.seed, row)) is not row:
            raise InputError(
                f"{path}, line {row.line}: it repeats the side and the seed of line {first.line}."
                " Remove one, or tell training runs apart in a column `member`."
            )
    return Scores(sorted(by_seed), [by_seed[seed].score for seed in sorted(by_seed)])


def _game(name: str | None) -> GameEntry:
    recipe = unplayable("game", name=(name := name or ANY_GAME))
    return GameEntry(
        label=name,
        spec=name,
        fingerprint=recipe.fingerprint,
        recipe=recipe,
        seats=1,
        metrics=[],
        max_moves=NO_CAP,
        deterministic=False,
        openings=None,
        seed_bits=63,
        family=IMPORT,
        has_moves=False,
    )


def _scale(roster: Roster, game: str | None) -> GameTable | None:
    for key, table in roster.file.games.items():
        if game and squeezed(game) in {*spellings_of(key), *spellings_of(table.game)}:
            return table
    if roster.file.games:
        raise InputError(
            f"{game or 'A file with no column `game`'} is no game of the suite in {roster.path}."
            f" Call each by its key there: {', '.join(roster.file.games)}."
        )
    return None
