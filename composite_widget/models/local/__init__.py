"""The judge that runs on this machine: a small language model, through llama.cpp."""
