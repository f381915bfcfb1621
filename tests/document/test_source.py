import codecs

import pytest

from planproof.document import decode, plan_files, read_source
from planproof.errors import PlanproofError

WESTERN = "# Résumé\r\n\r\n- Modify `café.py` – it’s needed\r\n"
CHINESE = "# 退款计划\n\n- 修改 `shop/orders.py`，增加退款功能。\n- 新建用于记录退款的数据表。\n"


@pytest.mark.parametrize(
    ("text", "bom", "encoding"),
    [
        (WESTERN, b"", "utf-8"),
        (WESTERN, codecs.BOM_UTF8, "utf-8"),
        (WESTERN, codecs.BOM_UTF16_LE, "utf-16-le"),
        (WESTERN, codecs.BOM_UTF16_BE, "utf-16-be"),
        (WESTERN, codecs.BOM_UTF32_LE, "utf-32-le"),
        (WESTERN, b"", "utf-16-le"),
        (WESTERN, b"", "utf-16-be"),
        (WESTERN, b"", "cp1252"),
        (CHINESE, b"", "gbk"),
    ],
)
def test_text_comes_back_in_the_encoding_that_it_was_saved_in(text, bom, encoding):
    source = decode(bom + text.encode(encoding), "plan.md")
    assert source.text == text
    assert source.encode(f"{text}more") == bom + f"{text}more".encode(encoding)


def test_a_character_that_the_encoding_lacks_is_named():
    with pytest.raises(PlanproofError, match=r"cp1252, which cannot hold '→'"):
        decode(WESTERN.encode("cp1252"), "plan.md").encode("→")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"\xef\xbb\xbf \n", "empty"), (b"\x89PNG\0\0\0\rIHDR\0\1", "binary"), (b"a" * 6_000_000, "5 MB")],
    ids=["nothing", "blank", "image", "huge"],
)
def test_what_is_no_plan_is_refused(tmp_path, data, cause):
    (tmp_path / "plan.md").write_bytes(data)
    with pytest.raises(PlanproofError, match=cause):
        read_source(tmp_path / "plan.md")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(PlanproofError, match="no such file"):
        read_source(tmp_path / "plan.md")
    with pytest.raises(PlanproofError, match="is a folder"):
        read_source(tmp_path)


def test_a_folder_gives_its_plans_only(tmp_path):
    for name in ("a.md", "b.HTML", "sub/c.md", "index.html", "a-review.html", ".hidden/d.md", "e.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    assert [path.name for path in plan_files(tmp_path)] == ["a.md", "b.HTML", "c.md"]


def test_a_stray_nul_is_named_by_its_line():
    with pytest.raises(PlanproofError, match="NUL byte in line 2"):
        decode(b"# A plan with a long title\nand a\0 stray byte in the text of its second line\n", "plan.md")
