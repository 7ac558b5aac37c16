import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
LOCK = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if not line.startswith("#")]


def requirements(*groups):
    return [Requirement(line) for group in groups for line in group if not line.startswith("facs_au")]


def test_the_lock_holds_names_and_versions_alone():
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line) for line in LOCK)


def test_the_lock_pins_an_allowed_version_of_all_that_we_ask_for():
    pins = [(Requirement(line).name, re.search(r"==(\S+)", line)[1]) for line in LOCK]
    for wanted in requirements(PROJECT["dependencies"], EXTRAS["batch"], EXTRAS["train"], EXTRAS["test"]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert any(version in wanted.specifier for version in versions), f"run `make lock` for {wanted}"


def test_whatever_users_install_has_both_bounds():
    for wanted in requirements(PROJECT["dependencies"], *(EXTRAS[name] for name in EXTRAS if name != "test")):
        assert {each.operator for each in wanted.specifier} >= {">=", "<"}, wanted
