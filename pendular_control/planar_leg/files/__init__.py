"""Reading the tables that gait laboratories write: their layouts, headings, units and signs."""
