"""Cohorts, gates, runs, studies and verdicts."""
