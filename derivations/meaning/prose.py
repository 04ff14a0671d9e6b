"""What the words around a formula say about it, in English, Japanese and Chinese."""

from __future__ import annotations

import re

from derivations.algebra.claims import Property
from derivations.meaning.statements import Statement


def _words(english: str, other: str = "") -> re.Pattern[str]:
    """Each English entry is a whole word or phrase; the other languages write no spaces."""
    return re.compile("|".join(filter(None, (rf"\b(?:{english})\b", other))), re.IGNORECASE)


_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:\s|$)|[。！？．]")
_CLAUSE_END = re.compile(r"[,;:、，；：()（）]|\b(?:and|but|while|so|then|where|since)\b")

_LET = r"let(?!'s|’s| us\b| me\b)"
_DEFINES = _words(
    _LET + r"|define[sd]?|defining|denote[sd]?|put|take|consider|suppose|assume|call|instead|this time"
    r"|example|introduc\w+|choose|exercise|we use|again with",
    "定義(?!より|から)|今度は|例|考え|令|设|設|定义为|假设|考虑|记",
)
_MAY_DEFINE = _words(
    r"with|where|now|given|set|model\w*|function|for|if|when|case|problem"
    r"|approximat\w+|alternative\w*|another|variant|modifi\w+|generali[sz]\w+",
    "近似|ここで|ただし|場合|其中|对于",
)
_DEFINES_AFTER = re.compile(r"\s*[、,]?\s*(?:と(?:する|し|おく|おき|おけ|置|定義|表す|すれ)|を(?:考え|定義))")
_CONCLUDES = _words(
    r"then|hence|thus|so|therefore|consequently|rewrit\w+|re-writ\w+|expand\w*|simplif\w+|becomes?|gives?|giving"
    r"|yields?|obtain\w*|get|follows|collect\w*|substitut\w+|plug\w*|rearrang\w+|develop\w*|reformulat\w+|implies"
    r"|reduces?|factor\w*|leads?|i\.e|equivalently|arrive|written"
    r"|multiply\w*|by definition|the definition",
    "つまり|よって|したがって|従って|ゆえに|故に|すなわち|より|展開|整理|変形|代入|解く|成り立|得られ"
    "|所以|因此|于是|从而|可得|得到|得|即|展开|化简|则|故",
)
_POSES = _words(
    r"to (?:zero|0)|vanish\w*|roots?|solve[sd]?|solving|first[- ]order conditions?|stationar\w+"
    r"|equat(?:e|ing)|the equations?|satisf\w+|such that|subject to|s\.t"
    r"|constraints?|requir\w+|impos\w+|critical|balance|find|set(?:ting)?|consider|intersect\w*",
    "を満た|ゼロと|[0０] ?と(?:お|置|す)|方程式|制約|条件|を解|为零|为 ?0|等于 ?[0零]|方程|满足|使得|约束|令",
)
_SETS_TO_ZERO = _words(
    r"to (?:zero|0)|vanish\w*|(?:is|equals?|are|be) zero|first[- ]order conditions?|stationary",
    "(?:ゼロ|[0０]) ?(?:と(?:お|置|す|な)|にな)|为 ?[0零]|等于 ?[0零]|一階の?条件|一阶条件",
)
_SUPPOSES = _words(
    r"if|when|whenever|suppose|supposing|assum\w+|provided|(?<!this )(?<!that )case|unless|iff"
    rf"|{_LET}|such that|given(?! by| as| the)|satisf\w+",
    "もし|仮定|如果|若|当|假设|假定",
)
_SUPPOSES_AFTER = re.compile(r"[^。.]{0,8}?(?:の(?:とき|時|場合)|なら|である?場合|であれば|と仮定|时|的情况)")
_PASSING = _words(r"if|when|whenever|case|unless|while|whereas|otherwise", "もし|如果|若|当")
_QUALIFIES = _words(r"where|with|for|if|when|provided|assuming", "ここで|ただし|但し|其中")
_ARGUES = _words(r"since|because|us(?:e|ing)|recall\w*|identity|the fact", "因为|由于|利用")
_GOES_ON = _words(r"then|(?:this|that) case|so|hence|thus", "このとき|この場合|此时|则")
_WHERE = _words(r"where|with|here|using|since|because", "ここで|ただし|但し|なお|其中|这里")
_ANNOUNCES = re.compile(
    r"(?:^|[\n.*#(\[{]\s*)(?:Theorem|Proposition|Lemma|Corollary|Claim)\b|\bwill (?:show|prove|derive)\b"
    r"|(?:^|\n)\s*(?:定理|命題|補題|命题|引理)"
)
_PROVES = re.compile(r"\b(?:Proof|Derivation)\b|証明|证明")
_UPDATES = _words(r"updat\w+|iterat\w+|loop|descent|repeat\w*|recursi\w+", "更新|繰り返|反復|迭代|递推")
_DENIES = re.compile(
    r"\b(?:not|no|non|never|neither|nor|necessarily|unless|without|whether|even|arbitrary|general|or)\b|n't"
    r"|または|或|ない|なく|ません|限ら|非|不|未必",
    re.IGNORECASE,
)
_WITHDRAWS = _words(
    r"arbitrary|any|general|not (?:necessarily )?(?:symmetric|positive|orthogonal)", "任意|一般の|一般的"
)
_CLAUSE_BREAK = re.compile(r",|\bthen\b|、|，")
_SYSTEM = _words(
    r"system|simultaneous\w*|equations|conditions|cases", r"連立|方程组|\\left\s*\\(?:\{|lbrace)"
)
_DISOWNS = _words(r"guess|tempt\w+|na[iï]ve\w*")
_LOOSENS = _words(
    r"to (?:first|second|leading)[- ]order"
    r"|(?:drop|ignor|neglect|omitt?|discard)\w* (?:\S+ ){0,4}(?:constant|term)s?"
    r"|up to (?:\S+ ){0,3}(?:constants?|terms?|factors?|sign)|modulo|commut(?:es?|ing)",
    "(?:項|定数).{0,6}(?:無視|省略|除)|一次近似|可換|(?:忽略|略去|省略|去掉).{0,8}(?:项|常数)|一阶近似|可交换",
)
_NAMES = _words(r"define[sd]?|denote[sd]?", "定義する|定义为|记为|记作")
_GENERALISES = _words(
    r"(?:all|any|every) (?:\w+ ){1,3}satisf\w+|always|identically", "恒等式|常に|恒成立|总有"
)
_PROPERTIES = (
    (_words(r"positive[- ]definite|SPD", "(?<!半)正定"), Property.POSITIVE_DEFINITE),
    (
        _words(
            r"(?<!skew[- ])(?<!anti[- ])symmetric"
            r"|(?<!cross-)(?:(?:covariance|precision|gram|correlation) matri\w+|covariance$)|semi-?definite",
            "(?<![歪反])対称|(?<!反)对称|共分散行列|协方差矩阵|半正定",
        ),
        Property.SYMMETRIC,
    ),
    (
        _words(r"orthonormal|orthogonal(?! (?:to|proj|columns|rows))", "直交行列|正規直交|正交矩阵|标准正交"),
        Property.ORTHOGONAL,
    ),
    (_words(r"idempotent", "冪等|べき等|幂等"), Property.IDEMPOTENT),
    (_words(r"diagonal (?:\w+ )?matri\w+|(?:is|be) diagonal", "対角行列|对角矩?阵"), Property.DIAGONAL),
    (_words(r"invertible", "正則行列|は正則|可逆"), Property.INVERTIBLE),
    (
        _words(
            r"positive(?![- ](?:semi|def|class|label|example|eigen))",
            "は正(?![則規定方])|正の|为正(?!定)|正数",
        ),
        Property.POSITIVE,
    ),
    (_words(r"cent(?:e?red)(?! (?:at|on|around))", "中心化"), Property.CENTRED),
    (_words(r"binary", "二値|二值"), Property.BINARY),
    (_words(r"one-hot|sums? to (?:one|1)|probability vector", "ワンホット|独热"), Property.SUMS_TO_ONE),
)
_RANKS = (
    (_words(r"matrix|matrices", "行列(?![式をのに表計])|矩阵(?![的形])"), 2),
    (_words(r"vectors?", "ベクトル(?![をのに表])|向量(?![的形化])"), 1),
    (_words(r"scalars?|real numbers?|constants?", "スカラー|実数|定数|标量|实数|常数"), 0),
)
_IDENTITY = _words(r"(?:identity|unit) matrix|the identity", "単位行列|单位矩?阵")
_TOPICS = {
    "sigmoid": _words(r"sigmoid\w*|logistic", "シグモイド|ロジスティック|逻辑回归|对数几率|[Ss]igmoid"),
    "conjugate": _words(
        r"(?:complex|its|the) conjugate(?! (?:prior|grad|dir))", "複素共役|共役複素|共轭复|复共轭"
    ),
    "bits": _words(r"in bits|base[- ](?:2|two)", "ビット|底[はを] ?2|比特|以 ?2 ?为底"),
    "frobenius": _words("Frobenius", "フロベニウス|F ?范数"),
}
_CONTRACTION = _words(
    r"Einstein(?:'s)? (?:notation|summation|convention)|summation convention",
    "縮約記法|总和约定|求和约定|アインシュタインの",
)
_CHANCE = _words(r"expectations?|expected values?|unbiased\w*|bias.variance", "期待値|不偏|期望|无偏")
_CONSTRAINS = _words(r"subject to|s\.\s?t|constraints?", "制約|约束")
_SIZE_UNITS = re.compile(
    r"\s*(?:(?P<dimensions>-?dimensional (?:\w+ )?vector|-vector|次元の?.{0,2}ベクトル|维.?向量)"
    r"|(?P<order>次の?(?:正方|対称|正則)行列|阶.{0,3}[方矩]阵)|(?P<rows>rows\b|行(?!列))|(?P<columns>columns\b|列))"
)
_ALTERNATIVE = _words("or", "または|或")
_RETRACTS = _words(
    r"false|wrong|incorrect|mistake|not (?:true|hold|valid)", "誤り|間違|成り立たな|成り立ちません|错|不成立"
)
_COPULA = re.compile(r"\s*(?:is|are|be|has|have|denotes?|being|は|が|を|都?是|均?为)\s*", re.IGNORECASE)
_PREDICATE_END = re.compile(r"[,;、，；]|\b(?:of|whose|that|which|with|times|if|when|so)\b")
_NOT_OF_IT = re.compile(r"\b(?:of|by|with|to|in|for|on|from|than|times)\b|の$|的$")


def lead_in(statement: Statement) -> str:
    """The sentence that leads up to the statement, or the last one if that has ended."""
    sentences = [part for part in _SENTENCE_END.split(statement.before[-400:]) if part.strip()]
    return sentences[-1] if sentences else ""


def _open_sentence(statement: Statement) -> str:
    return _SENTENCE_END.split(statement.before[-200:])[-1]


def _follow_up(statement: Statement) -> str:
    return _SENTENCE_END.split(statement.after[:200])[0]


def _ends_on(pattern: re.Pattern[str], text: str) -> bool:
    """Whether the text has such words, and does not go on to draw a conclusion."""
    starts = [found.end() for found in pattern.finditer(text)]
    return bool(starts) and not _CONCLUDES.search(text, starts[-1])


def defines(statement: Statement) -> bool:
    return bool(_DEFINES_AFTER.match(statement.after)) or _ends_on(_DEFINES, lead_in(statement))


def may_define(statement: Statement) -> bool:
    return defines(statement) or _ends_on(_MAY_DEFINE, lead_in(statement))


def concludes(statement: Statement) -> bool:
    return bool(_CONCLUDES.search(lead_in(statement))) and not defines(statement)


def poses(statement: Statement) -> bool:
    if _GENERALISES.search(lead_in(statement)):
        return False
    return _ends_on(_POSES, lead_in(statement)) or bool(_POSES.match(statement.after.lstrip(" 、,")))


def sets_to_zero(statement: Statement) -> bool:
    return bool(_SETS_TO_ZERO.search(statement.before[-300:]))


def supposes(statement: Statement) -> bool:
    clause = _CLAUSE_BREAK.split(_open_sentence(statement))[-1]
    after = _SUPPOSES_AFTER.match(statement.after) or _DEFINES_AFTER.match(statement.after)
    return bool(_ends_on(_SUPPOSES, clause) or after) and not _GENERALISES.search(clause)


def is_passing(statement: Statement) -> bool:
    """Whether it is supposed for one case only."""
    return bool(_PASSING.search(_open_sentence(statement)) or _SUPPOSES_AFTER.match(statement.after))


def changes_subject(statement: Statement) -> bool:
    """Whether a sentence ends before the statement, and the next does not go on from it."""
    *ended, last = _SENTENCE_END.split(statement.formula.before)
    return (
        bool(ended)
        and not _GOES_ON.search(last[:24])
        and bool(last.strip() or any(map(str.strip, ended[1:])))
    )


def heads_case(statement: Statement) -> bool:
    """Whether it ends its sentence, as in "Case 1: x > 0.", so that the case goes on after it."""
    return bool(re.match(r"[\s*_]*[.:。：]", statement.after))


def argues(statement: Statement) -> bool:
    """Whether it is cited as a known fact."""
    return bool(_ARGUES.search(_CLAUSE_BREAK.split(_open_sentence(statement))[-1]))


def qualifies(statement: Statement) -> bool:
    """Whether it stands in a clause such as "with ...", which states and does not argue."""
    return _ends_on(_QUALIFIES, _CLAUSE_BREAK.split(_open_sentence(statement))[-1])


def qualifies_previous(statement: Statement) -> bool:
    before = statement.formula.before.lstrip(" \n,、，(（")
    return len(before) < 24 and not before[:1].isupper() and bool(_QUALIFIES.match(before))


def reintroduces(statement: Statement) -> str | None:
    """`anew` if the words take back what was said of the symbol, `here` if they only start to speak of it."""
    sentence, words = _open_sentence(statement), description(statement)
    if _WITHDRAWS.search(words) or re.search(r"\bnow (?:let|suppose|assume)\s*$", sentence, re.IGNORECASE):
        return "anew"
    return "here" if re.search(r"\b(?:let|suppose|assume)(?: that)?\s*$", sentence, re.IGNORECASE) else None


def is_system(statement: Statement) -> bool:
    """Whether its formula's rows stand in a brace, or the words call them a system."""
    formula = statement.formula
    return bool(_SYSTEM.search(formula.source[formula.span]) or _SYSTEM.search(lead_in(statement)))


def opens_case(statement: Statement) -> bool:
    return is_passing(statement) or bool(
        re.search(r"(?:\b(?:for|where)|对于?|\()\s*$", statement.before, re.IGNORECASE)
    )


def explains_previous(statement: Statement) -> bool:
    return bool(_WHERE.search(lead_in(statement)))


def announces(text: str) -> bool | None:
    """True where a theorem begins, False where its proof does."""
    if _PROVES.search(text):
        return False
    return True if _ANNOUNCES.search(text) else None


def updates(statement: Statement) -> bool:
    return bool(_UPDATES.search(lead_in(statement)) or _UPDATES.search(_follow_up(statement)))


def disowns(statement: Statement) -> bool:
    """Whether the author offers it only as a guess."""
    return bool(_DISOWNS.search(lead_in(statement)))


def loosens(statement: Statement) -> str | None:
    """The words, such as "to first order", by which it is no exact identity."""
    found = _LOOSENS.search(lead_in(statement)) or _LOOSENS.search(_follow_up(statement)[:60])
    return found[0] if found else None


def names(statement: Statement) -> bool:
    return _ends_on(_NAMES, _open_sentence(statement))


def holds_fixed(statement: Statement) -> bool:
    return bool(
        re.match(
            r"\s*(?:(?:is )?held |as (?:an? )?)?(?:fixed|constant)\b|\s*を(?:固定|定数と)", statement.after
        )
    )


def is_unit_vector(text: str) -> bool:
    return bool(re.search(r"\bunit(?:[- ](?:length|norm))? vector|単位ベクトル|单位向量", text))


def description(statement: Statement) -> str:
    """The words that describe a symbol: "a symmetric matrix" before it, or "is a symmetric matrix" after."""
    before = _NOT_OF_IT.split(_CLAUSE_END.split(_open_sentence(statement))[-1])[-1]
    return f"{' '.join(before.split()[-5:])[-40:]} {predicate(statement)}".strip()


def predicate(statement: Statement) -> str:
    if not _COPULA.match(statement.after):
        return ""
    return " ".join(_PREDICATE_END.split(_follow_up(statement))[0].split())


def after_size(statement: Statement) -> str:
    """The "symmetric matrix" of "an $n \\times n$ symmetric matrix"."""
    return _NOT_OF_IT.split(_CLAUSE_END.split(_follow_up(statement))[0])[0]


def properties(text: str) -> list[Property]:
    if _DENIES.search(re.sub(r"non-?singular", "invertible", text)):
        return []
    return [
        found for pattern, found in _PROPERTIES if pattern.search(text.replace("non-singular", "invertible"))
    ]


def names_identity(text: str) -> bool:
    return bool(_IDENTITY.search(text))


def topics(text: str) -> list[str]:
    return [topic for topic, pattern in _TOPICS.items() if pattern.search(text)]


def speaks_of_chance(text: str) -> bool:
    return bool(_CHANCE.search(text))


def constrains(statement: Statement) -> bool:
    return _ends_on(_CONSTRAINS, statement.before[-80:])


def adds_condition(statement: Statement) -> bool:
    """Whether it opens a clause such as "(A is symmetric)" or "if A is symmetric" after another formula."""
    return bool(
        re.fullmatch(r"[\s,，、]*(?:[(（]\s*)?(?:if|when|provided|ただし|其中)?\s*", statement.formula.before)
    ) and bool(statement.formula.before.strip(" \n,，、"))


def names_contraction(text: str) -> bool:
    return bool(_CONTRACTION.search(text))


def rank(text: str) -> int | None:
    """The number of axes that the last noun of shape in the text gives."""
    found = [(match.start(), axes) for pattern, axes in _RANKS for match in pattern.finditer(text)]
    return max(found)[1] if found else None


def goes_on_listing(statement: Statement) -> bool:
    """Whether the next symbol shares the sentence's verb: "$A$ and $B$ are symmetric"."""
    return bool(re.fullmatch(r"\s*(?:,|,? ?and(?: the(?: \w+){1,2})?|と|、|和|与)\s*", statement.after))


def size_unit(after: str) -> str | None:
    found = _SIZE_UNITS.match(after)
    return found.lastgroup if found else None


def joins_size(between: str, size_first: bool) -> bool:
    """Whether the words between a symbol and a size, such as " is an ", give the one the other."""
    if len(between.split()) > 4 or len(between) > 40 or _SENTENCE_END.search(between):
        return False
    if size_first:
        return rank(between) is not None and not (_CLAUSE_END.search(between) or _NOT_OF_IT.search(between))
    joins = _COPULA.match(between) or re.match(r",?\s*(?:an?|both)\b", between)
    return bool(joins) and not _NOT_OF_IT.search(between)


def offers_alternative(statement: Statement) -> bool:
    """`x = 0` or `x = 2`."""
    before, after = statement.before.rstrip(" ,、，\n")[-12:], statement.after.lstrip(" ,、，")
    return bool(
        _ALTERNATIVE.match(after) or any(m.end() == len(before) for m in _ALTERNATIVE.finditer(before))
    )


def is_either_half(statement: Statement) -> bool:
    """Whether a bare "or" joins it to the next or the last formula."""
    return any(
        _ALTERNATIVE.fullmatch(words.strip(" ,、，\n")) for words in (statement.before, statement.after)
    )


def retracts(statement: Statement) -> bool:
    """Whether the sentence goes on to say that the formula is false."""
    return not statement.formula.display and bool(_RETRACTS.search(_follow_up(statement)))
