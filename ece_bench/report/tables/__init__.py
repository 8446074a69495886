"""What each table shows, independent of the output format."""
