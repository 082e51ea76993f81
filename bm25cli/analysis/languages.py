"""The languages whose definitions are found, as data. Every value is a list of words separated by spaces.

comment, block_comment  how comments start; `//` and `/* */` unless given
long_quotes             the quotes of strings that span lines
decorators              the characters that start a line which belongs to the definition below it
name_marks              the punctuation that a name may hold
modifiers               words to skip on the way to a name
functions, types        words that come before the name of one
constants               the same, for names that count only outside functions
aliases                 C's `typedef` and `using`
statements              words that start a line which defines nothing
traits                  signatures: `name(…) {` is a function
                        types-first: so is `type name(…) {`, and `type NAME =` is a constant
                        assignments: `name = function` is a function, and `NAME =` a constant
                        annotations: Haskell's `name :: type` and `class Eq a => Name a`
                        preprocessor: C's `#define`, `struct name {` and enumerators
                        groups: Go's `const (…)` and receivers
                        flat: indented lines define nothing, until a class or a namespace is seen
                        any-case: keywords ignore case
"""

_CONTROL = "if else for while do switch case catch try return throw new delete goto "
_HASH = {"comment": "#", "block_comment": ""}
_C = {
    "modifiers": "static inline extern const volatile template export",
    "types": "struct union enum class namespace",
    "aliases": "typedef using",
    "statements": _CONTROL + "friend noexcept requires sizeof static_assert co_return",
}
_ACCESS = "public private protected internal static final abstract sealed override "

# The extensions of each language, and its description.
LANGUAGES: dict[str, dict[str, str]] = {
    "c h": {**_C, "traits": "types-first preprocessor flat"},
    "cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl cu cuh m mm ino": {**_C, "traits": "types-first preprocessor"},
    "py pyi pyw pyx pxd bzl star": {
        **_HASH,
        "long_quotes": "\"\"\" '''",
        "decorators": "@",
        "modifiers": "async cdef",
        "functions": "def",
        "types": "class",
        "traits": "assignments",
    },
    "js jsx mjs cjs ts tsx mts cts vue svelte": {
        "decorators": "@",
        "modifiers": _ACCESS + "export default declare async readonly get set",
        "functions": "function",
        "types": "class interface enum type namespace",
        "constants": "const let var",
        "statements": "if else for while do switch case return throw new import await yield with super typeof",
        "traits": "signatures assignments",
    },
    "go": {"long_quotes": "`", "functions": "func", "types": "type", "constants": "const var", "traits": "groups"},
    "rs": {
        "decorators": "#",
        "modifiers": "pub async unsafe extern default mut ref",
        "functions": "fn macro_rules",
        "types": "struct enum union trait type mod",
        "constants": "const static",
    },
    "java groovy gradle": {
        "long_quotes": '"""',
        "decorators": "@",
        "modifiers": _ACCESS + "strictfp default",
        "types": "class interface enum record trait",
        "statements": _CONTROL + "import package assert super this",
        "traits": "types-first",
    },
    "cs": {
        "decorators": "[",
        "modifiers": _ACCESS + "partial readonly unsafe ref file",
        "types": "class interface enum struct record",
        "statements": _CONTROL.replace("new ", "") + "using foreach lock fixed await var yield namespace",
        "traits": "types-first",
    },
    "dart": {
        "long_quotes": "\"\"\" '''",
        "decorators": "@",
        "modifiers": "abstract base sealed final interface",
        "types": "class enum mixin extension typedef",
        "statements": _CONTROL + "import export await assert super",
        "traits": "types-first",
    },
    "kt kts": {
        "long_quotes": '"""',
        "decorators": "@",
        "modifiers": _ACCESS + "open data enum inner inline value annotation companion suspend operator infix "
        "tailrec external const actual expect lateinit",
        "functions": "fun",
        "types": "class interface object typealias",
        "constants": "val var",
    },
    "swift": {
        "long_quotes": '"""',
        "decorators": "@",
        "modifiers": _ACCESS + "open fileprivate mutating nonmutating nonisolated indirect dynamic package",
        "functions": "func macro",
        "types": "class struct enum protocol actor typealias",
        "constants": "let var",
    },
    "scala sc sbt": {
        "long_quotes": '"""',
        "decorators": "@",
        "modifiers": _ACCESS + "case implicit lazy inline opaque transparent open",
        "functions": "def",
        "types": "class trait object enum type",
        "constants": "val var",
    },
    "php phtml": {
        "decorators": "#",
        "modifiers": _ACCESS + "readonly",
        "functions": "function",
        "types": "class interface trait enum",
        "constants": "const",
    },
    "rb rake gemspec cr": {
        "comment": "#",
        "block_comment": "=begin =end",
        "name_marks": "?!",
        "modifiers": "private protected public private_class_method module_function",
        "functions": "def",
        "types": "class module",
        "traits": "assignments",
    },
    "sh bash zsh ksh fish bats": {
        **_HASH,
        "name_marks": "-:",
        "modifiers": "export readonly",
        "functions": "function",
        "statements": "if elif while until for case",
        "traits": "signatures assignments",
    },
    "ps1 psm1": {
        "comment": "#",
        "block_comment": "<# #>",
        "name_marks": "-",
        "functions": "function filter",
        "types": "class enum",
        "traits": "any-case",
    },
    "lua": {
        "comment": "--",
        "block_comment": "--[[ ]]",
        "functions": "function",
        "constants": "local",
        "traits": "assignments",
    },
    "pl pm": {"comment": "#", "block_comment": "=head =cut", "functions": "sub", "types": "package"},
    "r": {**_HASH, "name_marks": ".", "functions": "function", "traits": "assignments"},
    "sql psql pgsql ddl": {
        "comment": "--",
        "modifiers": "or replace temp temporary unique materialized virtual unlogged if not exists concurrently "
        "table view index function procedure trigger type sequence schema domain operator cast extension",
        "types": "create",
        "traits": "any-case",
    },
    "ex exs": {
        **_HASH,
        "long_quotes": '"""',
        "decorators": "@",
        "name_marks": "?!",
        "functions": "def defp defmacro defmacrop defguard defdelegate",
        "types": "defmodule defprotocol",
    },
    "jl": {
        "comment": "#",
        "block_comment": "#= =#",
        "name_marks": "!",
        "modifiers": "mutable abstract primitive",
        "functions": "function macro",
        "types": "struct type module",
        "constants": "const",
    },
    "zig": {"block_comment": "", "modifiers": "pub export extern inline", "functions": "fn", "constants": "const var"},
    "hs hsc purs": {
        "comment": "--",
        "block_comment": "{- -}",
        "name_marks": "'",
        "modifiers": "family instance pattern",
        "types": "data newtype type",
        "traits": "annotations",
    },
    "ml mli": {
        "comment": "",
        "block_comment": "(* *)",
        "name_marks": "'",
        "modifiers": "rec nonrec",
        "types": "type module exception class",
        "constants": "let and val external",
    },
    "proto thrift graphql gql": {"types": "message enum service struct union type input interface rpc"},
    "el lisp scm rkt clj cljs cljc": {
        "comment": ";",
        "block_comment": "",
        "name_marks": "-?!*/>",
        "functions": "defun defmacro defn defmethod defgeneric defsubst define",
        "types": "defclass defstruct defrecord defprotocol deftype",
        "constants": "def defvar defconst defcustom defparameter",
    },
}

# The extensions of prose, and its markup.
MARKUPS = {
    "md markdown mdx mdown mkd rmd qmd": "markdown",
    "rst rest": "rst",
    "adoc asciidoc": "asciidoc",
    "org": "org",
    "html htm xhtml": "html",
    "txt text": "plain",
}

# Files that are known by their whole name, and the extension that they are read as.
NAMES = {
    b"readme": b"txt",
    b"cmakelists.txt": b"",
    b"requirements.txt": b"",
    b"rakefile": b"rb",
    b"gemfile": b"rb",
    b"jenkinsfile": b"groovy",
    b".bashrc": b"sh",
    b".zshrc": b"sh",
}
