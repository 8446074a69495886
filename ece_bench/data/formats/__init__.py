"""The file formats that hold examples and predictions."""
