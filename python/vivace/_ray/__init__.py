"""Runs on Ray. Only `cluster` may be imported before its `connected` has been entered."""
