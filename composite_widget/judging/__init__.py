"""Filling the cells of judges: their models, the reply cache, the budget and the estimate."""
