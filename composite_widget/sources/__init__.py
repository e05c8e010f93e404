"""Where rows come from: tables, traces and simulations."""
