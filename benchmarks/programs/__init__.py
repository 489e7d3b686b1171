"""Programs: reading many pages, and the paging of published documents."""
