"""The parts of scripts/bench. Each takes the site, works in its folder, and gives a table."""
