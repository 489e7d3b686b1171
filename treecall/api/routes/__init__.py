"""treecall's own routes: runs, tools and health."""
