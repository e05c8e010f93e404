"""Models on this machine: encoders on onnxruntime, and a small language model on llama.cpp."""
