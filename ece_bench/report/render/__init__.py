"""Renderers that turn tables into plain text, markdown, LaTeX, CSV and HTML."""
