"""The Evals list: the evals on offer, and ready composites to start from."""
