"""Dates and times as arrays of numbers: the calendar, time zones, and formats."""
