"""Runs experiments with Scree's apps, and draws their timings, results and traces."""
