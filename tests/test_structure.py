"""Passages and fields of code and prose."""

import ast
import random
import sysconfig
from itertools import pairwise
from pathlib import Path

import pytest

from bm25cli.analysis.languages import LANGUAGES, MARKUPS
from bm25cli.analysis.structure import LINE_CUTTER, cutter_for
from bm25cli.kernels.cuts import DEFINITION, HEADING, MAX_PASSAGE_BYTES, TAG, TITLE, Cuts

# Each name between « and » is a definition, and nothing else is.
CODE = {
    "py": 'import os\n«LIMIT» = 3\nlog = get()\n@cache\nasync def «fetch»(url):\n    """\n'
    '    def quoted(): …\n    """\n'
    "    LOCAL = 1\nclass «Café»(Base):\n    def «type»(self): pass\n# def commented():\n",
    "c": "#include <a.h>\n#define «MAX»(a) \\\nint inner(void) {\nint prototype(int);\nstruct declared;\n"
    "struct «point» {\n\tint x;\n};\ntypedef struct {\n\tint y;\n} «pair_t»;\ntypedef int (*«hook»)(void);\n"
    "enum «colour» {\n\t«RED» = 1,\n};\nstatic const int «sizes»[2] = {1, 2};\n/*\nint commented(void) {\n*/\n"
    "static struct point *\n«make»(int x,\n     int y)\n__acquires(lock)\n{\n\tif (x) {\n\t\tcall(x);\n\t}\n}\n"
    "EXPORT_SYMBOL(make);\nSYSCALL_DEFINE1(«close», int, fd)\n{\n}\n",
    "h": "namespace a {\ntemplate <class T>\nclass API «Stack» : public Base {\n  «Stack»() : size_(0) {}\n"
    "  void pop();\n  const T& «top»() const {\n    for_each(x) {\n    }\n  }\n  using «Item» = T;\n};\n",
    "cpp": "std::vector<int> Stack<T>::«items»(int n) const {\n  int local = 1;\n}\nusing namespace std;\n",
    "ts": "import type { A } from 'a'\nconst fs = require('fs')\nexport const «LIMIT» = 3\n"
    "export function over(a: string): void;\nexport default async function* «walk»<T>(a: T) {\n  const n = 1\n"
    "  const «step» = async (x: T): Promise<T> => x\n  if (a) {\n  }\n  it('x', function () {\n  })\n}\n"
    "export type «Id» = string\nclass «Box» {\n  type: string;\n  private async «open»(a: A): Promise<void> {\n  }\n"
    "  «get»(key) {\n  }\n}\nvar join = path.join;\napp.«mount» =\napp.«use» = function use(fn) {\n}\n",
    "go": 'import (\n\t"os"\n)\nconst (\n\t«Red» = iota\n\t«Blue»\n)\ntype «Reader» struct {\n\tn int\n}\n'
    "func (r *Reader) «Read»(p []byte) error {\n\tvar n int\n\ts := `\nfunc quoted() {}\n`\n}\n"
    "func «Map»[T any]() {}\n",
    "rs": "use a::b;\nmod other;\npub const «MAX»: u8 = 1;\npub(crate) struct «Id»(u8);\nimpl Id {\n    #[inline]\n"
    "    pub const fn «new»() -> Self {\n        let x = 1;\n    }\n    fn required(&self);\n}\n"
    "macro_rules! «ready» {\n",
    "java": "import a.B;\npublic final class «Util»<T> {\n  static final int «MAX» = 1;\n  int count = 0;\n"
    "  «Util»() {\n  }\n  @Override public <K> Map<K, int[]> «index»(K k)\n      throws IOException {\n"
    "    synchronized (k) {\n    }\n    return new Foo(k) {\n    };\n  }\n  abstract void later();\n}\n",
    "cs": "using System;\nclass «Parser»\n{\n    public T «Parse»<T>(string s)\n    {\n        foreach (var c in s)\n"
    "        {\n        }\n    }\n    int «Twice»(int n) => 2 * n;\n}\n",
    "kt": "data class «User»(val id: Int)\nenum class «Kind» { A }\nfun <T> List<T>.«second»(): T {\n  val x = 1\n}\n",
    "swift": "public struct «Point» {\n  mutating func «move»(by d: Int) {\n    let x = 1\n  }\n"
    "  class func «make»() {}\n",
    "scala": "case class «User»(id: Int)\nobject «Main» {\n  override def «run»(): Unit = {\n    val x = 1\n  }\n}\n",
    "php": "<?php\nuse A\\B;\nfinal class «Client» {\n    const «VERSION» = 7;\n"
    "    public static function «send»($r) {\n",
    "rb": "require 'a'\nmodule «Web»\n  «VERSION» = 1\n  class Web::«Base» < Object\n"
    "    def self.«empty?»\n      x = 1\n",
    "sh": "«ROOT»=/\n«clean-up»() {\n  echo done\n}\nfunction «main» {\n  local x=1\n}\n",
    "lua": "local a = require('a')\nlocal function «helper»()\n  local x = 1\nend\nfunction M:«run»() end\n",
    "pl": "package My::«Tool»;\nsub declared;\nsub «run» {\n  my $x = 1;\n}\n",
    "sql": "CREATE TABLE IF NOT EXISTS app.«users» (\n  id int\n);\n"
    "create or replace view «active» as\nDROP TABLE old;\n",
    "hs": "{-# LANGUAGE GADTs #-}\nimport Data.Map\n{-\nhidden :: Int\n-}\ndata «Tree» a = Leaf\ntype family «Key» a\n"
    "class (Eq a, Show a) => «Shape» a where\n  «area» :: a -> Double\nclass «Empty» a\ninstance Shape Int where\n"
    "  area _ = 0\n«foldl'» :: Int\nfoldl' = 1\n«parse»\n    :: String\n-- old :: Int\nlast",
    "ml": "open List\n(*\nlet hidden = 1\n*)\ntype «t» = A\nlet rec «walk» x =\n  let y = 1 in\n  y\nand «step» x = x\n"
    "module «Table» = Map.Make (String)\nlet () = run ()\n",
    "el": "(defun «my-command» ()\n  (message 1))\n",
}
# The same for titles «T…», headings «H…» and tags «G…».
PROSE = [
    ("md", "# «TGuide»\n\n```sh\n# comment\n```\n#hashtag\n\n«HUsage»\n-----\n\n    # code\n### «HDetails»\n"),
    ("md", "---\ntitle: «TNotes»\ntags:\n  - «Gone»\n- «Gtwo»\nauthor: me\nkeywords: «G[a, b]»\n---\n# «HFirst»\n"),
    ("md", '+++\ntitle = «T"Notes"»\n+++\n'),
    ("md", "---\n\nA rule, not front matter.\n\n## «HOnly»\n"),
    ("rst", ".. _label:\n\n=====\n«TGuide»\n=====\n\nText\n\n----\n\n«HUsage»\n~~~~~\n"),
    (
        "html",
        '<title>«TPage»</title><meta name="keywords" content="«Ga, b»">\n<h2 id="x">\n«HUse» <b>«Hit»</b></h2>text',
    ),
    ("html", "<script>'<h1>no</h1>'</script><!-- <h1>no</h1> -->\n<H1>«HYes»</H1>\n"),
    ("adoc", "= «TGuide»\n:keywords: «Ga»\n\n----\n== listing\n----\n== «HUsage»\n"),
    ("org", "#+TITLE: «TNotes»\n* «HTasks»\n#+BEGIN_SRC\n* code\n#+END_SRC\n** «HDone»\n"),
    ("txt", "«T" + "标题" * 50 + "»\n\n正文\n"),
    ("txt", "Two lines\nof text\n\nmore\n"),
    ("txt", "One line\n"),
]
FIELD_LETTERS = {DEFINITION: "", TITLE: "T", HEADING: "H", TAG: "G"}
EXTENSIONS = [extensions.split()[0] for extensions in (*LANGUAGES, *MARKUPS)] + ["unknown"]


def cut(extension, text, whole=True):
    """The passages as (start, line) and the spans as (start, end, field), after checking what always holds."""
    cuts = Cuts()
    cuts.add_passage(9, 9, 9, 9)
    cutter = cutter_for(f"file.{extension}".encode()) if extension else LINE_CUTTER
    cutter.cut(text, cuts, whole)
    passages = [tuple(cuts.passages[4 * at : 4 * at + 2]) for at in range(cuts.count)]
    spans = [tuple(cuts.spans[3 * at : 3 * at + 3]) for at in range(cuts.span_count)]
    assert cuts.line_ends == text.count(b"\n")
    assert passages[:1] == ([(0, 0)] if text else [])
    for (start, line), (end, next_line) in pairwise([*passages, (len(text), cuts.line_ends)]):
        assert start < end
        assert next_line - line == text.count(b"\n", start, end) <= 60
        assert start == 0 or text[start - 1] == 10 or cuts.splits_a_line
        assert len(text[start:end].replace(b"\r\n", b"\n")) <= 8195 or next_line - line <= 1
    edges = [0, *(edge for span in spans for edge in span[:2]), len(text)]
    assert edges == sorted(edges)
    assert all(start < end and b"\n" not in text[start:end] for start, end, _ in spans)
    return passages, spans


def unmarked(marked, has_letters=False):
    for letter in "THG" * has_letters:
        marked = marked.replace(f"«{letter}", "«\0")
    return marked.replace("\0", "").replace("«", "").replace("»", "").encode()


def marked_up(extension, text, whole=True):
    for start, end, field in reversed(cut(extension, text, whole)[1]):
        text = text[:start] + f"«{FIELD_LETTERS[field]}".encode() + text[start:end] + "»".encode() + text[end:]
    return text.decode()


def first_lines(extension, text):
    return [text.splitlines()[line].strip() for _, line in cut(extension, text.encode())[0]]


@pytest.mark.parametrize("extension", CODE)
def test_definitions(extension):
    assert marked_up(extension, unmarked(CODE[extension])) == CODE[extension]


@pytest.mark.parametrize(("extension", "marked"), PROSE, ids=range(len(PROSE)))
def test_titles_headings_and_tags(extension, marked):
    text = unmarked(marked, has_letters=True)
    assert marked_up(extension, text) == marked
    assert all(field != TITLE for _, _, field in cut(extension, text, whole=False)[1])


@pytest.mark.parametrize("module", ["argparse", "dataclasses", "typing", "doctest"])
def test_python_definitions_are_those_of_its_parser(module):
    text = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_bytes()
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    nodes = list(ast.walk(ast.parse(text)))
    defined = {(node.lineno, node.name) for node in nodes if isinstance(node, kinds)}
    assigned = {(node.lineno, node.id) for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    found = {(text.count(b"\n", 0, start) + 1, text[start:end].decode()) for start, end, _ in cut("py", text)[1]}
    assert defined <= found <= defined | assigned


def test_the_name_chooses_the_cutter():
    assert cutter_for(b"src/A.PY") is cutter_for(b"b.py") is not cutter_for(b"py")
    assert cutter_for(b"README") is cutter_for(b"a.txt") is not cutter_for(b"CMakeLists.txt")
    assert cutter_for(b"a.py/\xff") is cutter_for(b"")


def test_a_short_text_is_one_passage():
    assert len(cut("py", b"def f():\n\n" * 20)[0]) == 1
    assert len(cut("md", b"# a\n" + b"b" * 8188)[0]) == 1
    assert len(cut("md", b"# a\n" + b"b" * 8189)[0]) == 2


def test_definitions_start_passages_with_their_comments_and_decorators():
    text = "".join(f"# About {n}.\n@wrap(\n    1,\n)\ndef f{n}():\n" + "    a()\n\n" * 12 for n in range(9))
    assert first_lines("py", text) == [f"# About {n}." for n in range(9)]
    text = "".join(f"/* {n}\n\n */\nstatic int\nf{n}(void)\n{{\n" + "\ta();\n" * 40 + "}\n" for n in range(9))
    assert first_lines("c", text) == [f"/* {n}" for n in range(9)]


def test_small_definitions_are_packed_and_long_ones_split_at_blank_lines():
    lines = first_lines("py", "def f():\n    pass\n\n" * 100)
    assert set(lines) == {"def f():"}
    assert 7 <= len(lines) <= 12
    assert set(first_lines("py", "def f():\n" + "\n    a()\n    b()\n    c()\n" * 50)) == {"def f():", "a()"}


def test_sections_start_passages():
    assert first_lines("md", "".join(f"## {n}\n" + "\ntext\n" * 11 for n in range(9)))[:3] == ["## 0", "## 1", "## 2"]


def test_lines_as_passages():
    assert cut("", b"a\n\nb") == ([(0, 0), (2, 1), (3, 2)], [])


@pytest.mark.parametrize("extension", ["", "unknown"])
def test_a_huge_line_is_split(extension):
    text = b"first\n" + b"word " * (MAX_PASSAGE_BYTES // 4) + b"\nlast\n"
    assert [line for _, line in cut(extension, text)[0]] == [0, 1, 1, 2]


def scrambled(rng, extension):
    samples = [CODE[extension]] if extension in CODE else [*CODE.values()]
    samples = [marked for name, marked in PROSE if name == extension] or samples
    pieces = []
    for _ in range(rng.choice([1, 2, 5, 150])):
        sample = unmarked(rng.choice(samples))
        start = rng.choice([0, sample.find(b"\n", rng.randrange(len(sample))) + 1, rng.randrange(len(sample))])
        pieces += [
            sample[start : start + rng.randrange(60)],
            bytes(rng.choices(b"\n\n\n(<[{:\\\"'=.*\0\xff ", k=rng.randrange(3))),
        ]
    return b"".join(pieces)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_any_text_is_tiled_and_line_ends_do_not_matter(extension):
    rng = random.Random(extension)
    for text in [b"", b"\n", b"\xef\xbb\xbf", b"\r"]:
        assert cut(extension, text)[1] == []
    for _ in range(40):
        text = scrambled(rng, extension) + b"."[: rng.randrange(2)]
        windows = b"\xef\xbb\xbf" * bool(text) + text.replace(b"\n", b"\r\n")
        results = [(variant, *cut(extension, variant)) for variant in (text, windows)]
        clean, other = [([line for _, line in p], [(t[a:b], field) for a, b, field in s]) for t, p, s in results]
        assert clean == other, text


@pytest.mark.parametrize(
    ("query", "symbol"), [("opens", "open"), ("handle", "open"), ("frees", "shut"), ("licence", None), ("shut", "shut")]
)
def test_a_comment_is_shown_under_the_definition_that_it_introduces(bm25, tree, query, symbol):
    code = "// licence\n\n// Opens it.\nfunc open() {\n\thandle()\n}\n\n/*\n * Frees it.\n */\nfunc shut() {}\n"
    tree({"a.go": code + "func last() {}\n"})
    assert bm25(query, "--json").hits[0].get("symbol") == symbol
