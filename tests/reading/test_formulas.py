from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.reading.formulas import expanded_tokens, read_latex, read_side
from derivations.reading.syntax import (
    Accent,
    Bracket,
    Cases,
    Choose,
    Comparison,
    Dots,
    Factorial,
    Grid,
    Items,
    Name,
    Node,
    Numeral,
    Operator,
    Ratio,
    Root,
    Row,
    Script,
    Signed,
    Terms,
    Unreadable,
    Words,
)
from derivations.reading.tokens import spell

a, b, f, i, j, n, x, y = map(Name, "abfijnxy")
one, two = Numeral("1"), Numeral("2")


def tree(latex):
    (chain,) = read_latex(latex).chains
    (side,) = chain.sides
    return side


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("27.20", Numeral("27.20")),
        ("1{,}000", Numeral("1000")),
        ("1,000.5", Numeral("1000.5")),
        ("0{,}5", Numeral("0.5")),
        ("(100,200)", Bracket("(", Items((Numeral("100"), Numeral("200")), (",",)))),
        (r"\frac12", Ratio(one, two)),
        ("x^21", Row((Script(x, None, two), one))),
        ("x_{ij}", Script(x, Row((i, j)))),
        ("x_{10}", Script(x, Numeral("10"))),
        (r"\hat{y_i}", Script(Name("y", accents=("hat",)), i)),
        (r"\overline{x^2}", Accent("bar", Script(x, None, two))),
        (r"\mathbf{Xb}", Bracket("", Row((Name("X", "bold"), Name("b", "bold"))))),
        (r"\mathbf{0}", Name("0", "bold")),
        (r"\mathrm{RSS}", Name("RSS", "roman")),
        (r"\text{number of rows}", Words("number of rows")),
        ("f''", Script(Script(f, None, Name("′")), None, Name("′"))),
        ("x^*", Script(x, None, Name("*"))),
        (r"a \cdot -b", Row((a, Operator("·"), Terms((Signed("-", b),))))),
        ("a - b", Terms((Signed("", a), Signed("-", b)))),
        (r"\sqrt[n]{x}", Root(x, n)),
        (r"{n \choose y}", Choose(n, y)),
        ("n!", Factorial(n)),
        ("|x||y|", Row((Bracket("|", x), Bracket("|", y)))),
        ("||x||", Bracket("‖", x)),
        ("f(y|x)", Row((f, Bracket("(", Items((y, x), ("|",)))))),
        ("[a, b)", Bracket("[", Items((a, b), (",",)))),
        (r"\left. f \right|_{x=a}", Script(Bracket(".", f), Comparison((x, a), ("=",)))),
        (r"\begin{pmatrix} a & b \\ \dots & y \\ \end{pmatrix}", Grid(((a, b), (Dots(), y)))),
        (r"\begin{vmatrix} a \end{vmatrix}", Bracket("|", Grid(((a,),)))),
        (
            r"\begin{cases} a & \text{if } x > y \\ b, & \text{otherwise.} \end{cases}",
            Cases(((a, Comparison((x, y), (">",))), (b, None))),
        ),
        (r"\foo + 1", Unreadable(r"\foo is not defined", r"\foo")),
        (r"\v^T", Unreadable(r"\v is not defined", r"\v")),
        (r"a \cup b", Unreadable(r"\cup is not understood")),
    ],
)
def test_tree(latex, expected):
    assert tree(latex) == expected


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"{\bf x}^{\rm T}", r"\mathbf{x}^\mathrm{T}"),
        (r"\mathbf{xx}^T", r"\mathbf{x}\mathbf{x}^T"),
        (r"\boldsymbol{w_k}", r"\vec{w}_k"),
        (r"\mathcal{L(\boldsymbol{w})}", r"{\mathcal{L}(\mathbf{w})}"),
        ("{x _i}^2", "x^2_i"),
        ("X^{'}", "X'"),
        (r"{}^t\!A", r"A^\top"),
        ("{}_nC_k", r"\binom nk"),
        ("𝐱ᵀ𝐲 − α² × x₁₂ ＋ ½ ŷ", r"\bm x^T \bm y - \alpha^2 \times x_{12} + \frac12 \hat y"),
        ("a\xa0+\u3000（ｂ）", "a + (b)"),
        ("1.5e-3", r"{1.5 \times 10^{-3}}"),
        ("y log(p)", r"y \log(p)"),
        (r"\Sigma_{i=1}^n x", r"\sum\limits_{i=1}^n x"),
        (r"\sum_{\substack{i=1 \\ i \ne j}} x", r"\sum_{i=1, i \neq j} x"),
        (r"a \textcolor{red}{- b} + \underbrace{c}_{=0} {-} \boxed{d}", "a - b + c - d"),
        (r"\displaystyle \left( a \right) \bigl[ b \bigr] \hphantom{x} \, .", "(a)[b]"),
        (r"\frac{{\partial f}}{{\partial x}}", r"\pdv{f}{x}"),
        (r"\dv[2]{f}{x}", r"\frac{\mathrm d^2 f}{\mathrm d x^2}"),
        (r"\norm*{x} \abs{y}", r"\lVert x \rVert |y|"),
        (r"\underset{w}{\operatorname{arg\,min}}", r"\argmin_w"),
        (r"\left[ \begin{array}{c|c} a & b \end{array} \right]", r"\pmatrix{a & b}"),
        (r"\left\{ \begin{array}{ll} 1 & (i = j) \end{array} \right.", r"\cases{1 & i = j}"),
        (r"x\_i \\{ a + b \\}^2", r"x_i \{a + b\}^2"),
        (r"\newcommand{\p}[2][x]{#1^#2} \p2 + \p[y]{3}", "x^2 + y^3"),
        (r"\let\old\vec \renewcommand{\vec}[1]{\old{#1}} \vec x", r"\mathbf x"),
        (r"\DeclarePairedDelimiter\ceil{\lceil}{\rceil} \ceil*{x}", r"\lceil x \rceil"),
    ],
)
def test_spellings_of_one_tree(written, plain):
    assert tree(written) == tree(plain)
    assert not isinstance(tree(plain), Unreadable)


@pytest.mark.parametrize(
    ("latex", "statements"),
    [
        (r"a &= b \\ &= c \tag{1}", ["a = b = c"]),
        (r"\begin{eqnarray} \\ a &=& b \\ c &=& d \end{eqnarray} \\", ["a = b", "c = d"]),
        (r"a &= b + \\ &\quad + c \\ & - d", ["a = b + c - d"]),
        (r"a &= \left( b \right. \\ & \left. + c \right) \\ &= d", ["a = (b + c) = d"]),
        (r"a + b \\ - c &= d", ["a + b - c = d"]),
        (r"x &= 1 \\ -x &= -1", ["x = 1", "-x = -1"]),
        (r"a &= b & c &= d \\ &= e & &= f", ["a = b = e", "c = d = f"]),
        (r"a &= b && \text{since } x = 0 \\ &= c", ["a = b = c", "x = 0"]),
        (r"a &= b \quad \text{(by 1)} \\ &= c \qquad (2)", ["a = b = c"]),
        (r"a &= b \quad \text{linearity} \\ &= c \cdots ①", ["a = b = c"]),
        (r"a = b \biggl( = c \biggr), \quad d = e", ["a = b = c", "d = e"]),
        (r"& a \\ &= b \\ & c \\ &= d", ["a = b", "c = d"]),
        (r"a &= b \\ &\quad c \\ &= d", ["a = b c = d"]),
        (r"a = b \\ (c + d)", ["a = b (c + d)"]),
        ("a = b . c = d. e = f", [r"a = b \cdot c = d", "e = f"]),
        ("a = 1, b = 2", ["a = 1", "b = 2"]),
        (r"x \in R, a, c \in R, i = 1, \dots, n", [r"x \in R", r"a, c \in R", r"i = 1, \dots, n"]),
        (r"x = y (i = 1, \dots, n)", ["x = y", r"i = 1, \dots, n"]),
        (r"x = 0 \; (i \ne j)", ["x = 0", r"i \ne j"]),
        (r"a = b \quad または\quad a = c", ["a = b", "a = c"]),
        ("a=b，其中c=d。", ["a = b", "c = d"]),
        (r"\boxed{a = b}", ["a = b"]),
        (r"a = b \rightarrow c = d", ["a = b", "c = d"]),
        (r"\begin{cases} a = 1 \\ b = 2 \end{cases}", ["a = 1", "b = 2"]),
        (r"\left\{ \begin{array}{l} a = 1 \\ b = 2 \end{array} \right.", ["a = 1", "b = 2"]),
        (r"a \uncover<2->{= b} \overset{\text{def}}{=} c", ["a = b := c"]),
    ],
)
def test_statements(latex, statements):
    found = [(chain.sides, [sign.text for sign in chain.signs]) for chain in read_latex(latex).chains]
    alone = [read_latex(statement).chains for statement in statements]
    assert found == [(chain.sides, [sign.text for sign in chain.signs]) for (chain,) in alone]


def test_leads_and_words():
    chains = read_latex(r"\therefore a = b \\ c = d => e = f \iff g = h \text{ where } i = j").chains
    assert [chain.lead for chain in chains] == ["⇒", "row", "⇒", "⇔", ","]
    assert chains[-1].words == "where"


def test_words_within_a_side_stay_there():
    assert read_latex("a = x と y").chains[0].sides[1] == Row((x, Words("と"), y))


def test_a_chain_may_go_on_from_an_earlier_formula():
    assert read_latex("$$ &= a $$").chains[0].sides == (None, a)


def test_a_marked_sign_is_placed_at_the_sign():
    latex = r"a \overset{\eqref{def}}{=} b"
    (sign,) = read_latex(latex).chains[0].signs
    assert (sign.text, sign.mark, sign.span.start) == ("=", r"\eqref{def}", latex.index("="))


def test_a_bad_side_spoils_only_itself():
    left, middle, right = read_latex("a = b + ? = x").chains[0].sides
    assert (left, type(middle), right) == (a, Unreadable, x)


@pytest.mark.parametrize(("written", "meant"), [("(a + b))^2", "(a + b)^2"), ("f(a + f(b)", "f(a + f(b))")])
def test_a_lone_bracket_is_repaired_and_marked(written, meant):
    formula = read_latex(f"x = {written} = y")
    assert formula.chains[0].sides == (x, tree(meant), y)
    assert formula.chains[0].repaired == (1,)
    assert isinstance(read_side(written, formula), Unreadable)


def test_a_bracket_with_no_obvious_repair_is_unreadable():
    assert isinstance(tree("a + b) x"), Unreadable)


def test_macros_reach_an_edited_side_and_the_typeset_formula():
    formula = read_latex(r"\def\half{\frac12} \half = 0.5 % a half" + "\n")
    assert read_side(r"\half", formula) == Ratio(one, two)
    assert spell(expanded_tokens(formula)).strip() == r"\frac12 = 0.5"


def nodes(value):
    if isinstance(value, Node):
        yield value
        value = tuple(getattr(value, field.name) for field in fields(value) if field.name != "span")
    for part in value if isinstance(value, tuple) else ():
        yield from nodes(part)


FORMS = [
    r"\frac{@}{@}",
    r"\left(@ + @\right)",
    "(@)^{@}",
    r"\sqrt{@ @}",
    r"\lVert @ - @ \rVert",
    r"[@ \cdot @]",
]
EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y_i", r"\alpha", r"\mathbf{w}^T", r"\hat{y}", "2.5"]),
    lambda inner: st.builds(
        lambda form, first, second: form.replace("@", first, 1).replace("@", second),
        st.sampled_from(FORMS),
        inner,
        inner,
    ),
    max_leaves=8,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(EXPRESSIONS)
def test_each_span_holds_the_text_of_its_node(latex):
    formula = read_latex(latex)
    for node in nodes(formula.chains[0].sides):
        assert not isinstance(node, Unreadable)
        if not isinstance(node, Signed | Operator):
            assert read_side(formula.source[node.span], formula) == node
