"""The Test Data pane, and its tabs that load files, traces and simulations."""
