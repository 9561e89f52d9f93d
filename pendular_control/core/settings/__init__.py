"""Every setting, declared once with its default, range, unit and meaning."""
