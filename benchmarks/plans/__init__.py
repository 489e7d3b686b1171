"""Plans: random ones, killed while they write, and long ones."""
