"""Where cells run: one module for each executor, and the worker that they all start."""
