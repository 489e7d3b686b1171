"""What a serving process does in the background: queued jobs, housekeeping and reloading."""
