"""Where tools come from: a package or a module for each kind of source."""
