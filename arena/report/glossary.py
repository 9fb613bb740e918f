"""The words of a page that a reader who has never used Arena would not know."""

from __future__ import annotations

import re

TERMS = {
    "baseline": "The policy to beat. The candidate is the one on trial.",
    "block": "The games of one seed, with the sides taking turns in the seats. Two make a pair.",
    "cap": "The most moves that a game may have. A capped game was stopped there, with its score.",
    "cohort": "A fixed list of seeds. A seed fixes a game's chance, and every side gets the same.",
    "confirmatory": "Played on seeds that nobody had seen, with the gates fixed beforehand.",
    "Elo": "A rating. A side that is 100 ahead scores about 64% of the points.",
    "evidence": "Whether a result is exploratory or confirmatory.",
    "exploratory": "Played on seeds that may be used again and again. Good for choosing, but a"
    " policy that was chosen on them looks better than it is.",
    "fingerprint": "A hash of a policy's code, files and settings. If they change, so does it.",
    "forfeit": "A game in which a side crashed, hung or broke a rule, and got the worst score.",
    "gate": "A condition for passing, recorded before the first game.",
    "interval": "Where the true value probably lies: 95% of such intervals hold it.",
    "IQM": "The interquartile mean: the mean of the middle half of the results.",
    "less luck": "The score with the estimated effect of chance taken out. Its mean is unchanged.",
    "LLR": "The log-likelihood ratio: the sequential test's evidence so far. Above zero it favours"
    " the higher of its two hypotheses, H1, and below zero the lower, H0.",
    "LOS": "The likelihood of superiority: how probable it is that the candidate is the stronger.",
    "ms/move": "Milliseconds of thinking for each move.",
    "nElo": "Normalized Elo: a difference measured against the spread of the results.",
    "one-sided": "Each bound holds with 95% confidence by itself.",
    "optimality gap": "The mean shortfall from a normalised score of 1. Lower is better.",
    "pentanomial": "How many pairs gave the candidate 0, ½, 1, 1½ and 2 points.",
    "possible ranks": "The places that the games cannot rule out, with 95% confidence.",
    "SPRT": "A sequential test. It plays until the evidence reaches one of two thresholds.",
    "unbounded": "The games set no limit, as with a single seed, or a rating after a clean sweep.",
    "unmetered": "The policy does not report its work, so only its time is known.",
    "work": "Thinking, in the policy's own unit, such as positions searched. Unlike time, it is the"
    " same on every machine.",
    "worst score": "A side's mean score against the opponent that it did worst against.",
}
_FOLDED = {term.lower(): text for term, text in TERMS.items()}
_NOT_TEXT = re.compile(r"<script.*?</script>|<[^>]*>", re.DOTALL)


def meaning_of(words: str) -> str:
    """Of the first term among them, if any."""
    return next((text for term, text in _FOLDED.items() if _has(words, term)), "")


def terms_in(html: str) -> dict[str, str]:
    text = _NOT_TEXT.sub(" ", html)
    return {term: meaning for term, meaning in TERMS.items() if _has(text, term)}


def _has(text: str, term: str) -> bool:
    return re.search(rf"\b{re.escape(term)}s?\b", text, re.IGNORECASE) is not None
