"""Lazaretto beside other engines."""
