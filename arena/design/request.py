"""All that a command asks for. Flags, arguments, and the keys of files come from these fields."""

import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeVar, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.errors import InputError, suggest

Texts = str | tuple[str, ...]
Pair = tuple[float, float] | None
Layer = TypeVar("Layer", bound="Options")

_MATCH, _TOURNAMENT, _LADDER, _TUNE = "match", "tournament", "ladder", "tune"
_HISTORY, _BISECT = "history", "bisect"
_OF_SIDES = (_MATCH, _TOURNAMENT, _LADDER, _TUNE, _HISTORY, _BISECT)
STUDY_FILE, STAGE = "study file", "stage"  # places that take options, and are no commands
_SETTING = (*_OF_SIDES, STUDY_FILE)
_LIMIT = (*_SETTING, STAGE)
_BUDGET = (_MATCH, _TOURNAMENT, _TUNE, _HISTORY, _BISECT, STUDY_FILE, STAGE)
_SEEDS = (_MATCH, _TOURNAMENT, _LADDER, _HISTORY, STAGE)
_TEST = (_MATCH, STAGE)
_PLAYING = (*_OF_SIDES, "study run")
# What each command that makes a run takes beside its options. None is any number of sides.
SUBJECTS: dict[str, tuple[str, ...] | None] = {
    _MATCH: ("candidate", "baseline"),
    _TOURNAMENT: None,
    _LADDER: ("candidate", "baseline"),
    _TUNE: ("spec",),
    "study run": ("file",),
    _HISTORY: None,
    _BISECT: ("range",),
}
_MOST_IN_FLIGHT = 4_096
_ADDRESS = re.compile(r"(?:(?:tcp|tls|wss?|ucx)://)?[\w.:\[\]-]+:\d{1,5}/?")
# An option that gives one of these replaces all the others beneath it.
_RIVALS = (("cohort", "seeds"), ("work", "time", "clock"), ("workers", "cluster"))
_PARTS = {"clock_margin": "clock", "work_slack": "work"}  # which go when their budget does


@dataclass(frozen=True)
class Option:
    places: tuple[str, ...]  # the commands and the files that take it
    metavar: str | None
    help: str
    keyword: str | None = None  # if that is not the field's name
    flag: str | None = None  # if that is not made from the keyword
    choices: tuple[str, ...] = ()


class Options(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Those that a roster or a study may give too. Each has the type that a file may write."""

    gates: Annotated[
        Texts,
        Option(
            _TEST,
            "EXPR",
            "A condition to pass. Repeatable. [default: lower(delta.score) > 0]",
            flag="--gate",
        ),
    ] = ()
    sprt: Annotated[
        Pair,
        Option(
            _TEST,
            "H0,H1",
            "Stop as soon as a sequential test decides: in the game's points, or in Elo.",
        ),
    ] = None
    model: Annotated[
        str | None,
        Option(
            _TEST,
            None,
            "The Elo model of --sprt. [default: normalized]",
            choices=("logistic", "normalized"),
        ),
    ] = None
    alpha: Annotated[
        float | None,
        Option((*_TEST, "sprt"), None, "The test's rate of false passes. [default: 0.05]"),
    ] = None
    beta: Annotated[
        float | None,
        Option((*_TEST, "sprt"), None, "The test's rate of false failures. [default: 0.05]"),
    ] = None
    gauntlet: Annotated[
        bool, Option((_TOURNAMENT,), None, "Only the first side meets the others.")
    ] = False
    games_each: Annotated[
        int | None,
        Option(
            (_TOURNAMENT,),
            "N",
            "Play a balanced sample of the pairings, with about so many games for each policy.",
        ),
    ] = None
    halving: Annotated[
        bool,
        Option((_TOURNAMENT, STAGE), None, "Pick the best in rounds, each of which drops half."),
    ] = False
    anchor: Annotated[
        str | None,
        Option((_TOURNAMENT, _HISTORY, "leaderboard"), "NAME=ELO", "Give this side this rating."),
    ] = None
    output: Annotated[
        str | None, Option((_TOURNAMENT,), "PATH", "Keep a leaderboard current in this file.")
    ] = None
    watch: Annotated[
        bool,
        Option((_TOURNAMENT, _HISTORY), None, "Stay on, and play whatever changes in the roster."),
    ] = False
    game: Annotated[
        str | None,
        Option(
            (*_SETTING, "check", "cohorts"),
            "SPEC",
            "The game, or a Python file that has one. [default: the policies' own, or drop7]",
        ),
    ] = None
    cohort: Annotated[
        str | None, Option(_SEEDS, "NAME[:COUNT]", "The seeds, by name. [default: probe:64]")
    ] = None
    seeds: Annotated[
        str | list[int] | None, Option(_SEEDS, "START:COUNT|FILE", "The seeds, by number.")
    ] = None
    max_moves: Annotated[int | None, Option(_LIMIT, "N", "Stop a game after this many moves.")] = (
        None
    )
    field: Annotated[
        Texts,
        Option(
            _SETTING,
            "SPEC|self",
            "Each side plays among these others, in place of meeting its rivals. Repeatable.",
        ),
    ] = ()
    head_to_head: Annotated[
        bool,
        Option(
            (_MATCH, _LADDER, _TUNE, _BISECT, STUDY_FILE),
            None,
            "The two sides meet even if the game is general-sum, and do not play in a field.",
        ),
    ] = False
    score_range: Annotated[
        Pair,
        Option(
            (*_SETTING, "import"),
            "LOW,HIGH",
            "The lowest and highest possible scores. [default: the game's]",
        ),
    ] = None
    work: Annotated[
        int | None, Option((*_BUDGET, "check"), "N", "Work allowed a move, such as nodes.")
    ] = None
    time: Annotated[float | None, Option(_BUDGET, "MS", "Milliseconds allowed a move.")] = None
    clock: Annotated[
        str | None,
        Option(
            _BUDGET,
            "[MOVES/]BASE+INC",
            "Seconds a game or a period, and added each move: 8+0.08, or 40/60+0.6.",
        ),
    ] = None
    clock_margin: Annotated[
        float | None, Option(_LIMIT, "MS", "How far a clock may be overdrawn.")
    ] = None
    reference_speed: Annotated[
        float | None,
        Option(
            _LIMIT,
            "WORK",
            "The baseline's work a second at which a time or clock is meant. Each machine scales"
            " the time to its own speed.",
        ),
    ] = None
    work_slack: Annotated[
        float | None,
        Option(_LIMIT, "PERCENT", "How far work may be overrun. This goes on record. [default: 2]"),
    ] = None
    trust_work: Annotated[
        bool, Option(_LIMIT, None, "Skip the budget audit's timing check. This goes on record.")
    ] = False
    on_fault: Annotated[
        str | None,
        Option(
            _LIMIT,
            None,
            "forfeit gives a seat at fault the worst score, and plays on. [default: invalid; for a"
            " contest's entries, and an async policy's bad answers, forfeit]",
            choices=("invalid", "forfeit"),
        ),
    ] = None
    retries: Annotated[
        int | None,
        Option(_LIMIT, "N", "First play a failed game again, unless a move was illegal."),
    ] = None
    odds: Annotated[
        dict[str, float] | Texts,
        Option(
            (_MATCH, _TOURNAMENT, _LADDER, STUDY_FILE),
            "SIDE=FACTOR",
            "Multiply one side's budget. Repeatable.",
        ),
    ] = ()
    luck: Annotated[
        bool, Option(_SETTING, None, "Judge means by adjusted_score: the score less its luck.")
    ] = False
    luck_fit: Annotated[
        bool | None,
        Option(
            _SETTING,
            None,
            "Under --luck, scale each policy's luck to fit its earlier games. [default: fit]",
        ),
    ] = None
    luck_model: Annotated[
        str | None,
        Option(
            _SETTING,
            "SPEC",
            "What values positions. Implies --luck. [default: the game's own, or rollouts]",
        ),
    ] = None
    timeout: Annotated[
        float | None,
        Option(
            (*_PLAYING, "check", "replay"),
            "SECONDS",
            "Call a move hung after this long. [default: 60, plus its budget; for a service, 600]",
        ),
    ] = None
    concurrency: Annotated[
        int | None,
        Option(_PLAYING, "N", "Games in flight, where a policy is async. [default: 16]"),
    ] = None
    spend_limit: Annotated[
        dict[str, float] | Texts,
        Option(
            _PLAYING,
            "NAME=AMOUNT",
            "Stop once the run has charged so much, as in cost=5. It can be resumed. Repeatable.",
        ),
    ] = ()
    memory: Annotated[
        int | None,
        Option(
            (*_PLAYING, "check", "replay"), "MB", "Memory allowed each policy and its programs."
        ),
    ] = None
    workers: Annotated[
        int | None,
        Option(
            (*_PLAYING, "plan", "verify", "serve"),
            "N",
            "Worker processes. [default: cores / a policy's threads]",
        ),
    ] = None
    cluster: Annotated[
        str | None,
        Option((*_PLAYING, "serve"), "ADDRESS", "Play on this Dask scheduler's workers."),
    ] = None
    affinity: Annotated[bool, Option(_PLAYING, None, "Keep each worker to cores of its own.")] = (
        False
    )
    progress: Annotated[
        float | None,
        Option(_PLAYING, "SECONDS", "How often a log gets the results so far. [default: 30]"),
    ] = None
    fresh: Annotated[bool, Option(_PLAYING, None, "Start a new attempt that reuses nothing.")] = (
        False
    )
    retry: Annotated[bool, Option(_PLAYING, None, "Play failed games again.")] = False
    db: Annotated[
        str | None,
        Option(
            (*_PLAYING, "check", "serve", "import"),
            "FILE",
            "The store. [default: $ARENA_DB, or ./arena.db]",
        ),
    ] = None

    def given(self) -> set[str]:
        """The names of the options that have been set."""
        own = (each for each in DECLARED if each.name in Options.__struct_fields__)
        return {each.name for each in own if _is_given(getattr(self, each.name), each.default)}


class Request(Options, frozen=True, kw_only=True):
    """It is plain data, and so can be stored and sent. `subjects` are its sides, or its file."""

    command: str
    subjects: tuple[str, ...] = ()
    roster: Annotated[
        str | None,
        Option(
            (*_OF_SIDES, "check", "import"),
            "FILE",
            "A TOML file of sides and options. Flags override it.",
        ),
    ] = None
    report: Annotated[
        str | None,
        Option(
            (_MATCH, _BISECT),
            "PATH",
            "Also write the report: .html, .md or .json.",
            keyword="output",
        ),
    ] = None
    revisions: Annotated[
        Texts,
        Option(
            _OF_SIDES,
            "SIDE=COMMIT",
            "Take a side from git, as it is named, at this commit. Repeatable.",
            flag="--revision",
        ),
    ] = ()
    points: Annotated[
        int | None,
        Option((_HISTORY,), "N", "Measure so many versions of each series, evenly spaced."),
    ] = None
    curves: Annotated[
        str | None,
        Option(
            (_HISTORY,),
            "PATH",
            "Keep it current in this file: .html, .svg, .csv, .tex, .md or .json.",
            keyword="output",
        ),
    ] = None
    bisect_cohort: Annotated[
        str,
        Option(
            (_BISECT,),
            "NAME:COUNT",
            "The seeds to search on, and the most for any one test. [default: tune:4096]",
            keyword="cohort",
        ),
    ] = "tune:4096"
    works: Annotated[
        int | tuple[int, ...],
        Option((_LADDER,), "N", "A work budget. Repeat it for each rung.", keyword="work"),
    ] = ()
    times: Annotated[
        float | tuple[float, ...],
        Option(
            (_LADDER,),
            "MS",
            "An equal time a move. Repeatable. [default: 10, unless there is a clock]",
            keyword="time",
        ),
    ] = ()
    clocks: Annotated[
        Texts, Option((_LADDER,), "BASE+INC", "An equal clock. Repeatable.", keyword="clock")
    ] = ()
    vary: Annotated[
        Texts,
        Option(
            (_TUNE,),
            "PATH[=LOW:HIGH]",
            "A parameter, such as leaf.roughness=-200:0 or 'leaf.*'. Repeatable. [default: all"
            " that are not integers]",
        ),
    ] = ()
    objective: Annotated[
        str, Option((_TUNE,), "EXPR", "What to maximise: arithmetic on objectives. [default: mean]")
    ] = "mean"
    constraints: Annotated[
        Texts,
        Option(
            (_TUNE,),
            "EXPR",
            "A condition to hold, such as 'cvar(moves) >= 40'. Repeatable.",
            flag="--constraint",
        ),
    ] = ()
    method: Annotated[
        str,
        Option(
            (_TUNE,),
            None,
            "The cross-entropy method; or SPSA, for many numbers and noisy games. [default: cem]",
            choices=("cem", "spsa"),
        ),
    ] = "cem"
    generations: Annotated[int | None, Option((_TUNE,), "N", "[default: 12; for spsa, 100]")] = None
    population: Annotated[
        int | None, Option((_TUNE,), "N", "Candidates a generation. [default: 24; for spsa, 8]")
    ] = None
    games: Annotated[
        int | None, Option((_TUNE,), "N", "Seeds a generation. [default: 64; for spsa, 8]")
    ] = None
    name: Annotated[
        str | None,
        Option((_TUNE,), "NAME", "Freeze the result under this name. [default: tuned_HASH_1]"),
    ] = None
    tune_cohort: Annotated[
        str,
        Option((_TUNE,), "NAME", "A cohort whose role is tune. [default: tune]", keyword="cohort"),
    ] = "tune"

    @classmethod
    def of(cls, command: str, **keywords: Any) -> Self:
        """From a function's keyword arguments."""
        fields, values = {each.keyword: each.name for each in declared_for(command)}, {}
        for keyword, value in keywords.items():
            if keyword not in fields:
                raise InputError(meaningless(keyword, command, as_flag=False))
            values[fields[keyword]] = _plain(value)
        return cls(command=command, **values)

    def __post_init__(self) -> None:
        for name in ("workers", "timeout", "memory", "progress", "concurrency"):
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and value > 0):
                raise InputError(f"{name} must be above 0, not {value}.")
        if not 0 <= (self.concurrency or 0) <= _MOST_IN_FLIGHT or (self.concurrency or 0) % 1:
            raise InputError(f"concurrency is a whole number, up to {_MOST_IN_FLIGHT:,}.")
        if self.cluster is not None and not _ADDRESS.fullmatch(self.cluster):
            raise InputError(f"Malformed cluster address {self.cluster!r}. Write tcp://HOST:PORT.")
        if self.cluster is not None and (self.workers is not None or self.affinity):
            flag = "--affinity" if self.affinity else "--workers"
            raise InputError(
                f"A cluster brings its own workers. Give --cluster or {flag}, not both."
            )

    @property
    def board(self) -> str | None:
        """Where its leaderboard is kept. A roster's `output` is for its tournament alone."""
        return self.output or self.curves

    def document(self) -> object:
        return msgspec.to_builtins(self, enc_hook=lambda it: getattr(it, "tolist", it.__str__)())


@dataclass(frozen=True)
class Declared:
    """An option, with what its field says of it."""

    name: str
    option: Option
    type: Any
    default: object

    @property
    def keyword(self) -> str:
        return self.option.keyword or self.name

    @property
    def flag(self) -> str:
        return self.option.flag or f"--{self.keyword.replace('_', '-')}"


_DEFAULTS = Request(command="")
DECLARED = [
    Declared(name, get_args(annotation)[1], get_args(annotation)[0], getattr(_DEFAULTS, name))
    for name, annotation in (Options.__annotations__ | Request.__annotations__).items()
    if name not in ("command", "subjects")
]


def declared_for(place: str) -> list[Declared]:
    return [each for each in DECLARED if place in each.option.places]


def meaningless(word: str, place: str, as_flag: bool, others: Collection[str] = ()) -> str:
    """Says that `place` has no such option, where it belongs, and what `place` has instead."""

    def spelt(each: Declared) -> str:
        return each.flag if as_flag else each.keyword

    own = [*map(spelt, declared_for(place)), *others]
    homes = {it: None for each in DECLARED if spelt(each) == word for it in each.option.places}
    if not homes:
        return f"{place} has no option {word}. {suggest(word, own)}"
    here = {each.name: spelt(each) for each in declared_for(place)}
    related = [here[it] for it in _NEAREST.get(word.strip("-").replace("-", "_"), ()) if it in here]
    nearest = f"The nearest that does is {related[0]}." if related else suggest(word, own)
    return f"{word} means nothing for {place}: it is for {', '.join(homes)}. {nearest}"


# What does the most similar job elsewhere, where spelling would not show it.
_NEAREST = {
    **dict.fromkeys(("gate", "gates"), ("constraints", "halving")),
    **dict.fromkeys(("constraint", "constraints", "objective"), ("gates", "halving")),
    **dict.fromkeys(("sprt", "alpha", "beta", "model"), ("halving", "generations", "cohort")),
    **dict.fromkeys(("halving", "generations", "population"), ("sprt", "halving", "generations")),
    **dict.fromkeys(("games", "games_each"), ("games_each", "games", "cohort")),
    "gauntlet": ("field",),
    "seeds": ("tune_cohort",),
    "watch": ("progress",),
}


def merged(top: Layer, beneath: Options, names: Iterable[str]) -> tuple[Layer, set[str]]:
    """`top`, with those of `names` that it leaves unset from `beneath`; and which those were."""
    given = top.given()
    given.update(name for rivals in _RIVALS if given.intersection(rivals) for name in rivals)
    given.update(name for name, of in _PARTS.items() if of in given and not getattr(top, of))
    taken = beneath.given().intersection(names) - given
    return replace(top, **{name: getattr(beneath, name) for name in taken}), taken


def _is_given(value: object, default: object) -> bool:
    empty = isinstance(value, list | tuple | dict) and not value
    return not (value is None or value is default or empty)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range) and value.step == 1 and value.start >= 0 and value:
        return f"{value.start}:{len(value)}"
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping | tuple):
        return list(value)
    return value
