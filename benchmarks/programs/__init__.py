"""Programs: killed while they write, reading many pages, and the paging of published documents."""
