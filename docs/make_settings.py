"""Rewrite the tables of settings.md from the declarations: `python docs/make_settings.py`."""

from dataclasses import fields
from pathlib import Path

from pendular_control.core.config import Config, all_settings

PAGE = Path(__file__).with_name("settings.md")
MARK = "<!-- make_settings.py writes the rest of this page. -->\n"


def row(key, setting):
    default, valid = setting.default, ", ".join(setting.choices)
    if isinstance(default, bool):
        default = str(default).lower()
    elif not isinstance(default, str):
        default, valid = f"{default:g}", f"{setting.low:g} to {setting.high:g}"
    note = "" if setting.live else " Start-up only."
    return f"| `{key}` | {default} | {valid} | {setting.unit} | {setting.description}{note} |"


def page():
    lines = []
    for section in fields(Config):
        lines += ["", f"## `{section.name}`", "", getattr(Config(), section.name).__doc__, ""]
        lines += ["| Key | Default | Range | Unit | Meaning |", "| --- | --- | --- | --- | --- |"]
        lines += [
            row(*item) for item in all_settings().items() if item[0].startswith(f"{section.name}.")
        ]
    return PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
