"""Does a serving process's background work: queued jobs, schedules, housekeeping and reloading."""
