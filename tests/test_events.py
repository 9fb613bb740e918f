"""Below `report`, nothing prints: what there is to say goes to a listener."""

from arena.experiments.entrants import Asked, Entrants
from arena.experiments.matches import play_proposal
from arena.play.records import Limits
from arena.running import events
from arena.running.execution import Execution
from arena.running.naming import sides_of
from arena.running.options import Options
from arena.running.runs import Proposal
from arena.running.workspace import Workspace
from arena.stats.sequential import Sprt


def test_a_run_tells_its_listener_and_prints_nothing(toys, bot, capfd):
    spec, heard = bot("def Bot(seen): print('thinking'); return 1"), []
    with Workspace.open(None, Execution(workers=1), heard.append) as workspace:
        sides = sides_of(workspace, [spec, spec], ["candidate", "baseline"])
        participants = Entrants(workspace, Asked(Options(game="dice"))).participants(sides)
        proposal = Proposal(
            kind="match",
            participants=participants,
            seeds=workspace.ledger(participants.game).request("probe:5", None, workspace.base),
            limits=Limits(9),
            sprt=Sprt((0, 1), "points", 0.05, 0.05),
        )
        play_proposal(workspace, proposal, fresh=False)
    assert capfd.readouterr() == ("", "")
    now_and_then = events.WorkerOutput | events.StillPlaying | events.Busy
    told = [each for each in heard if not isinstance(each, now_and_then)]
    created, twins, started, *stored, ended = told
    assert (type(created), type(twins), ended) == (
        events.Notice,
        events.Caution,
        events.PlayEnded(),
    )
    assert started == events.PlayStarted(title="match", games=5, stored=0)
    assert sum(each.count for each in stored) == 5
    assert stored[-1].llr < 0 < stored[-1].thresholds[1]
    assert "thinking" in "".join(
        each.text for each in heard if isinstance(each, events.WorkerOutput)
    )
