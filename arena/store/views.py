"""The two views, whose columns stay the same from release to release."""

from arena.stats.luck_fit import FEWEST_GAMES
from arena.store import older

_RUN_SUMMARY = """
SELECT runs.id, runs.name AS run, registrations.kind, runs.created AS registered, game,
    nullif(cohort, '') AS cohort,
    coalesce(
        json_extract(runs.details, '$.evidence.label'),
        json_extract(verdicts.document, '$.evidence')
    ) AS evidence,
    verdicts.verdict, verdicts.seeds_used, verdicts.document AS result,
    (SELECT count(*) FROM failures WHERE failures.run = runs.id) AS failure_count,
    roots.name AS root, step
FROM runs
JOIN registrations ON registrations.hash = runs.registration
JOIN run_facts ON run_facts.run = runs.id
JOIN runs AS roots ON roots.id = run_facts.root
LEFT JOIN verdicts ON verdicts.run = runs.id
    AND verdicts.round = (SELECT count(*) FROM retries WHERE retries.run = runs.id)
"""

_OWN = "printf('$[%d]', seated.key)"
_FIGURES = f"""
    json_extract(seats, {_OWN} || '[0]') AS score,
    json_extract(seats, {_OWN} || '[3]') AS work,
    json_extract(seats, {_OWN} || '[2]') AS seconds,
    coalesce(json_patch(
        json_extract(seats, {_OWN} || '[7]'),
        json_patch(metrics, json_extract(seats, {_OWN} || '[6]'))
    ), metrics) AS metrics
"""
_SAME_GAME = "lineup = games.lineup AND model = luck_model AND seed = games.seed"


def _seats(fitted: bool) -> str:
    """Each seat of each game of the runs that fit their luck, or of the others."""
    return " UNION ALL ".join(
        f"""
        SELECT run_summary.run, policy, fingerprint, seated.key AS seat, seed, moves, "end",
            slot AS seating, spec, role, odds, side, member, run_facts.game, run_summary.root,
            commit_id, subject,
            position + seed - first AS position, repeated, {figures},
            coalesce(
                (SELECT json_extract(points, {_OWN}) FROM luck WHERE {_SAME_GAME}),
                (SELECT points FROM {older.LUCK} WHERE {_SAME_GAME})
            ) AS luck
        FROM run_summary
        CROSS JOIN run_facts ON run_facts.run = run_summary.id AND luck_fit = {int(fitted)}
        CROSS JOIN seatings ON seatings.run = run_summary.id
        CROSS JOIN json_each(seatings.policies) AS seated
        CROSS JOIN run_sides ON run_sides.run = run_summary.id AND place = seated.value
        CROSS JOIN run_seeds ON run_seeds.run = run_summary.id AND purpose = 'play'
        CROSS JOIN {table} AS games
            ON games.lineup = seatings.lineup AND seed BETWEEN first AND first + count - 1
        WHERE seeds_used IS NULL OR position + seed - first < seeds_used
        """
        for table, figures in {"games": _FIGURES, older.GAMES: older.SEAT_FIGURES}.items()
    )


# The slope of score on luck over a seat's earlier games, as `stats.luck_fit` has it.
_FITTED = f"""
SELECT *, score - luck * CASE WHEN count(luck) OVER earlier < {FEWEST_GAMES} THEN 0 ELSE coalesce(
    (avg(score * luck) OVER earlier - avg(score) OVER earlier * avg(luck) OVER earlier)
    / (avg(luck * luck) OVER earlier - avg(luck) OVER earlier * avg(luck) OVER earlier), 0
) END AS adjusted_score
FROM ({_seats(fitted=True)}) WHERE luck IS NOT NULL
WINDOW earlier AS (
    PARTITION BY run, seating, seat ORDER BY position
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
)
"""
_PLAIN = f"SELECT *, score - luck AS adjusted_score FROM ({_seats(fitted=False)})"
_RUN_GAMES = " UNION ALL ".join(
    f"""
    SELECT run, policy, fingerprint, seat, seed, score, moves, work, seconds, "end", metrics,
        adjusted_score, seating, spec, role, odds, side, member, game, root, commit_id, subject
    FROM ({seats}) WHERE position >= repeated
    """
    for seats in (_PLAIN, _FITTED)
)

VIEWS = {"run_summary": _RUN_SUMMARY, "run_games": _RUN_GAMES}
