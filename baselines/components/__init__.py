"""Layers and tagging schemes that several baselines share."""
