"""Rewrite the tables of settings.md from the declarations: `python docs/make_settings.py`."""

from dataclasses import fields, is_dataclass
from pathlib import Path

from pendular_control.core.config import SIM_TIME, Config, all_settings
from pendular_control.core.settings.robot import GAIT_SETTINGS

PAGE = Path(__file__).with_name("settings.md")
MARK = "<!-- make_settings.py writes the rest of this page. -->\n"


def row(key, setting):
    default, valid = setting.default, ", ".join(setting.choices)
    if isinstance(default, bool):
        default = str(default).lower()
    elif not isinstance(default, str):
        default, valid = (
            f"{default:g}" if default != () else "",
            f"{setting.low:g} to {setting.high:g}",
        )
    elif setting.plugin or setting.others:
        valid = ", or ".join(filter(None, (valid, setting.others or "a plug-in")))
    note = "" if setting.live else " Start-up only."
    note += " Sized." * setting.sized
    meaning = setting.description.replace("|", "\\|")  # a bare bar would end the cell
    return f"| `{key}` | {default} | {valid} | {setting.unit} | {meaning}{note} |"


def table(name, about, settings):
    head = ["| Key | Default | Range | Unit | Meaning |", "| --- | --- | --- | --- | --- |"]
    starts = (f"{name}.", SIM_TIME) if name == "ros" else f"{name}."
    rows = [row(*item) for item in settings.items() if item[0].startswith(starts)]
    return ["", f"## `{name}`", "", about, "", *head, *rows]


def page():
    lines = []
    for section in fields(Config):
        if is_dataclass(values := getattr(Config(), section.name)):
            lines += table(section.name, values.__doc__, all_settings())
    gait = {f"gaits.NAME.{key}": setting for key, setting in GAIT_SETTINGS.items()}
    lines += table("gaits", "A gait of your own. Lists go FR, FL, RR, RL.", gait)
    return PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
