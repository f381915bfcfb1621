import pytest

from planproof.document import parse
from planproof.facts import check_plans
from planproof.facts.signals import high_risk, ui_signals
from planproof.repo import open_repo

FILLER = "\n\n" + " ".join(f"Step {n} tidies the parser." for n in range(40))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Port the list to React and Tailwind.", ("React", "Tailwind")),
        ("Edit `src/Cart.tsx` and cart.css.", (".tsx", ".css")),
        ("```js\n<a className='x' />\n```", ("className",)),
        ("Add a delete button.", ("button",)),
        ("The form opens in a modal.", ("modal", "form")),
        ("Change the settings page.", ("page",)),
        ("点击按钮后刷新页面。", ("按钮", "页面")),
        ("用Vue重写。", ("Vue",)),
        ("Raise the page size.", ()),
        ("Errors come in the form of codes from the storage component, a page token each.", ()),
        ("Fetch the page. Split the component.", ()),
        ("React to the signal; reactive code must react fast.", ()),
        ("Add multi-modal input and a formatter.", ()),
        ("See https://example.com/guide.html and `res.html_body`.", ()),
        ("This needs no React changes.", ()),
        ("This plan is saved as `react-plan.html`.", ()),
        ("## Out of scope\n\nA Vue client.", ()),
        ("拆分存储组件。", ()),
    ],
)
def test_ui_signals(text, expected):
    name = "react-plan.html" if "react-plan" in text else "vue-page.md"
    text = f"<p>{text}</p>" if name.endswith(".html") else f"# Plan\n\n{text}"
    assert ui_signals([parse(text, name)]) == expected


def test_an_html_plan_is_judged_by_its_text_alone():
    page = (
        "<style>.modal button{} /* Tailwind */</style><script>React.render({className: 1})</script>"
        "<nav class='plan-nav'><a href='#a'>Add a button</a></nav><main><h1>Cache</h1><p>{}</p></main>"
    )
    assert ui_signals([parse(page.replace("<p>{}", "<p>Cache the results."), "plan.html")]) == ()
    assert ui_signals([parse(page.replace("<p>{}", "<p>Show a dialog."), "plan.html")]) == ("dialog",)


def creating(*paths):
    return "# Work\n\n" + "".join(f"- Create: `{path}`\n" for path in paths)


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ("# Add refunds" + FILLER, "money"),
        ("# 支持手机号登录", "sign-in or permissions"),
        ("# Tidy up\n\n**Goal:** Stop leaking secrets.\n\n- Create: `app/secrets.py`" + FILLER, "security"),
        ("# Tidy up\n\nHash the password. Check it at login. Then issue a JWT.", "sign-in or permissions"),
        (creating("db/migrations/004_notes.sql"), "stored data"),
        (creating("web/Cart.tsx", "app/api/cart.py", "app/db/cart.py"), "several layers"),
        (creating(*(f"app/part{n}.py" for n in range(20))), "much of the code"),
        (creating(*(f"app/part{n}.py" for n in range(19))), None),
        (creating(*(f"tests/test_part{n}.py" for n in range(30))), None),
        (creating("web/Cart.tsx", "app/api/cart.py"), None),
        (creating("docs/security.md", "tests/test_login.py"), None),
        ("# Tidy up" + FILLER + " The billing team asked for this. It is like the login code.", None),
        ("# Credit the author in the token counter" + FILLER, None),
        ("# Speed up search without a database" + FILLER, None),
        ("# Tidy up\n\nRename a module.\n\n## Out of scope\n\nPayments. Refunds. Invoices.", None),
        ("# 整理日志\n\n不修改登录逻辑。", None),
    ],
)
def test_high_risk(project, plan, reason):
    documents = [parse(plan, "plan.md")]
    found = high_risk(documents, check_plans(documents, open_repo(project.root)))
    assert (found and found.removeprefix("touches ").partition(" (")[0]) == reason
