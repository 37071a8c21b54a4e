"""The fixture `assert_picture`. pytest loads this wherever the package is installed, so it imports little."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .pictures import PictureAssertion


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tessera").addoption("--update-pictures", action="store_true",
                                         help="store the pictures given to assert_picture, in place of comparing them")


def _file_name(test: str) -> str:
    """A test's parameters may be any text. A hash keeps apart those that differ only in what is left out."""
    plain = re.sub(r"[^\w.\[\]-]", "_", test)[:150]
    return plain if plain == test else f"{plain}-{hashlib.sha256(test.encode()).hexdigest()[:8]}"


@pytest.fixture
def assert_picture(request: pytest.FixtureRequest) -> PictureAssertion:
    """Compares a picture with pictures/MODULE/TEST.png, beside the test's file."""
    from .pictures import PictureAssertion

    module = Path(request.path)
    test = _file_name(request.node.nodeid.partition("::")[2].replace("::", "."))
    return PictureAssertion(module.parent / "pictures" / module.stem, test, request.config.getoption("update_pictures"))
