import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "solvers.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_examples_run_as_written(example, capsys):
    exec(example, {})
    assert "intercept" in capsys.readouterr().out
