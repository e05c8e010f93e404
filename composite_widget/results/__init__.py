"""The record of a run, its provenance, and the identity of its rows."""
