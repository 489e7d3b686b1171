"""Tools come from sources, and each kind of source has a package or a module here."""
