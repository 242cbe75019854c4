"""Plot geometry, the display list and the devices that replay it."""
