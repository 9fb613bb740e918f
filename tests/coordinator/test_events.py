"""Below `report`, nothing prints: what there is to say goes to a listener."""

from arena import events
from arena.api.opening import open_coordinator
from arena.design.drafting import Drafter
from arena.design.request import Request
from arena.procedures.single import propose_match


def test_a_run_tells_its_listener_and_prints_nothing(toys, bot, capfd, monkeypatch):
    spec, heard = bot("def Bot(seen): print('thinking'); return 1"), []
    for module in ("opening", "workers"):
        monkeypatch.setattr(f"arena.api.{module}.ProgressDisplay", lambda *_: heard.append)
    request = Request.of("match", game="dice", cohort="probe:5", sprt=(0, 1), workers=1)
    with open_coordinator(request) as (loader, coordinator):
        proposal = propose_match(Drafter(loader, request, "match"), spec, spec)
        coordinator.finish(coordinator.start(loader, request, proposal))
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
