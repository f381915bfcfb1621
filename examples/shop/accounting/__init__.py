"""What the shop has earned."""
