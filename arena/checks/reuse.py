"""Hashing cannot see everything, so stored games are checked before they are reused."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from arena.checks.practice import BRIEF, THOROUGH, Practice
from arena.checks.rehearse import FEWEST_GAMES, PracticeGame, ReadVariables, Rehearse
from arena.checks.trials import UNSEEN_FILES, luck_holds
from arena.design.model import Part
from arena.design.sides import Side
from arena.errors import InputError
from arena.events import Notice
from arena.hosts.faults import Fault
from arena.plugin.credentials import is_credential_name
from arena.seeds.ranges import spell
from arena.specs.entries import Entry, GameEntry
from arena.specs.syntax import write
from arena.specs.unlisted import Libraries, path_in, version_of
from arena.store.inputs import InputRow
from arena.store.runs import Lineup
from arena.store.store import Store

_LINEUPS_EACH = 4
_FRESH = "--fresh plays every game anew."


@dataclass(frozen=True)
class _Replay:
    task: Rehearse
    suspects: str
    upgrade: str | None


@dataclass(frozen=True)
class ReuseCheck:
    store: Store
    libraries: Libraries
    practice: Practice
    part: Part

    def check(self, lineups: Sequence[Lineup], finished: bool) -> None:
        """Refuses games that their policies may no longer play. A `finished` run adds none."""
        replays: list[_Replay] = []
        variables: dict[InputRow, str] = {}
        checked, unchecked = Counter[str](), set[str]()
        for lineup in {each.id: each for each in lineups}.values():
            self._check_luck(lineup)
            entries: list[Entry | GameEntry] = [self.part.policies[it] for it in lineup.policies]
            entries = [each for each in (*entries, self.part.game) if not each.recipe.bundled]
            if not (entries and self.store.games.some(lineup, 1)):
                continue
            inputs = self.store.inputs.of_lineup(lineup.id)
            _refuse_changed_files(entries, inputs, _FRESH)
            labels = {each.fingerprint: each.label for each in entries}
            variables |= {it: labels[it.fingerprint] for it in filter(_is_setting, inputs)}
            # What a service answers does not depend on the libraries that ask it.
            upgrade = None if self.part.waits_in(lineup.policies) else self._upgrade(inputs)
            suspects = [each.label for each in entries if upgrade or not self._is_vouched(each)]
            if lineup.shared:
                if min(map(checked.__getitem__, suspects), default=_LINEUPS_EACH) < _LINEUPS_EACH:
                    names = " or ".join(dict.fromkeys(suspects))
                    replays.append(_Replay(self._task(lineup, bool(upgrade)), names, upgrade))
                    checked.update(suspects)
            elif upgrade and inputs and not finished:
                raise InputError(
                    f"Since some of these games were played, {upgrade}. They are timed or not"
                    f" deterministic, so nothing can show that they would still go the same."
                    f" {_FRESH}"
                )
            else:
                unchecked.update(suspects)
        if unchecked:
            text = (
                "These games are timed or not deterministic, so the stored ones are reused"
                f" unchecked. If {' or '.join(sorted(unchecked))} reads a file that has changed,"
                " use --fresh."
            )
            self.practice.emit(Notice(text))
        self._refuse_changed_variables(variables)
        self._play([each for each in replays if each.task.seeds])

    def _refuse_changed_variables(self, readers: dict[InputRow, str]) -> None:
        if not readers:
            return
        [versions] = self.practice.workers.run([ReadVariables([it.name for it in readers])])
        for (row, label), version in zip(readers.items(), versions, strict=True):
            if version != row.version:
                raise InputError(
                    f"{label} read the environment variable {row.name}, which has changed since its"
                    " stored games were played. Pass the setting in args={...}, so that each"
                    f" value is a policy of its own. {_FRESH}"
                )

    def _task(self, lineup: Lineup, upgraded: bool) -> Rehearse:
        """Whole games after an upgrade. A forfeit would only be a fault again."""
        allowance, part = THOROUGH if upgraded else BRIEF, self.part
        stored = (it for it in self.store.games.some(lineup, allowance.games) if not it.forfeited)
        games = list(itertools.islice(stored, None if upgraded else FEWEST_GAMES))
        task = self.practice.series(part.game, part.seated(lineup.policies), allowance)
        return replace(
            task, seeds=[it.seed for it in games], expected=list(map(PracticeGame, games))
        )

    def _play(self, replays: list[_Replay]) -> None:
        results = self.practice.play([each.task for each in replays])
        for replay, result in zip(replays, results, strict=True):
            if isinstance(result, Fault):
                seed, how = result.seed or replay.task.seeds[0], f"it {result.message}"
            elif result.difference:
                seed, how = result.difference
            else:
                continue
            cause = f"Since they were played, {replay.upgrade}." if replay.upgrade else UNSEEN_FILES
            raise InputError(
                f"{replay.suspects} has the fingerprint of its stored games, but no longer plays"
                f" them: on seed {spell(seed)}, {how}.\n{cause} {_FRESH}"
            )

    def _is_vouched(self, entry: Entry | GameEntry) -> bool:
        """Whether its fingerprint leaves nothing out. A game is checked along with its policies."""
        sides = [entry] if isinstance(entry, Side) else self.part.policies
        return entry.recipe.revised or all(each.copied for each in sides)

    def _upgrade(self, inputs: Sequence[InputRow]) -> str | None:
        """What has changed among the libraries since some of a lineup's games were played."""
        for row in (each for each in inputs if each.kind == "library"):
            if (now := self.libraries.version_of(row.name)) != row.version:
                return f"{row.name} has changed from {row.version[:20]} to {now[:20]}"
        return None if inputs else "Arena has been upgraded"

    def _check_luck(self, lineup: Lineup) -> None:
        part, model = self.part, self.part.luck_model
        if model is None or (model.recipe.revised and part.game.recipe.revised):
            return
        records = self.store.games.some_with_luck(lineup, FEWEST_GAMES, model.fingerprint)
        records = [each for each in records if not each.forfeited]
        if not all(luck_holds(self.practice.workers, part, lineup.policies, records)):
            raise InputError(
                f"The model {model.label} has the fingerprint of its stored figures, but no "
                f"longer gives them.\n{UNSEEN_FILES} {_FRESH}"
            )


def refuse_thawed(store: Store, part: Part) -> None:
    """A frozen policy that reads a live file must not play on once that file has changed."""
    for each in part.policies:
        if each.recipe.cwd.startswith(f"{store.frozen_folder}/"):
            _refuse_changed_files([each], store.inputs.files_of(each.fingerprint), "")


def _is_setting(row: InputRow) -> bool:
    return row.kind == "variable" and not is_credential_name(row.name)


def _refuse_changed_files(
    entries: Sequence[Entry | GameEntry], inputs: Sequence[InputRow], advice: str
) -> None:
    for entry, row in itertools.product(entries, inputs):
        is_own = row.kind == "file" and row.fingerprint == entry.fingerprint
        if is_own and version_of(path := path_in(entry.recipe, row.name)) != row.version:
            raise InputError(
                f"{entry.label} read {path}, which has changed since. That file is not in its"
                " fingerprint, so two different things would pass for one. List it, as in"
                f" files=[{write(path)}]. {advice}".strip()
            )
