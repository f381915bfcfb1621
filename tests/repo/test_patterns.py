import re

import pytest

from planproof.repo.patterns import any_of, lazy_pattern


def test_a_lazy_pattern_is_compiled_only_when_it_is_used():
    broken = lazy_pattern("(")
    with pytest.raises(re.error):
        broken.search("")
    assert lazy_pattern("a+", re.IGNORECASE).findall("Aa b a") == ["Aa", "a"]


@pytest.mark.parametrize("text", [b"x load", b"loader", b"loa", b"lock()", b"lock", b"a.b", b"axb", b"$|", b"$", b""])
def test_any_of_is_found_where_a_needle_is(text):
    needles = [b"loader", b"load", b"lock(", b"a.b", b"$|", b"load"]
    assert bool(re.search(any_of(needles), text)) == any(needle in text for needle in needles)
