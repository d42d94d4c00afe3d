"""Reports: results in, tables, pages and figures out."""
