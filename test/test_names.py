import re
from collections import Counter
from pathlib import Path

import facs_au.aus


def test_no_two_classes_have_one_name():
    sources = Path(facs_au.aus.__file__).parent.rglob("*.py")
    names = Counter(name for path in sources for name in re.findall(r"^class (\w+)", path.read_text(), re.MULTILINE))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
