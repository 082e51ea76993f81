"""What counts as a word, and where a word counts as found."""

import os
from pathlib import Path

import pytest

from bm25cli import Index, IndexOptions, analyze


@pytest.fixture
def found(tree):
    """`found(query)` gives the names of the files with a hit, best first."""

    def search(query, **options):
        return [hit.path.rpartition("/")[2] for hit in Index(tree()).search(query, top=None, **options)]

    return search


@pytest.mark.parametrize(
    "text, terms",
    [
        ("Running quickly", "run quick"),
        ("get_user_name", "get user name getusernam"),
        ("getUserName", "get user name getusernam"),
        ("HTTPServer", "http server httpserver"),
        ("URLs IPv6", "url ipv 6 ipv6"),
        ("sha256_init", "sha 256 sha256 init sha256init"),
        ("ORA-00942", "ora 00942"),
        ("E11000", "e 11000 e11000"),
        ("0x80070005", "0x80070005"),
        ("60c3da91-bd1c", "60c3da91 bd1c"),
        ("10.0.0.7 -1 1_000", "10 0 0 7 1 1 000 1_000"),
        ("C++ c#", "c c+ c c#"),
        ("ＥＲＲ５０３ Straße Ærø", "err 503 err503 strass aero"),
        ("ПРИВЕТ Ёж ΟΔΟΣ οδός", "привет еж οδοσ οδοσ"),
    ],
)
def test_how_text_splits(text, terms):
    assert [token.term for token in analyze(text)] == terms.split()


def test_a_code_finds_itself_alone(bm25, tree):
    tree({"a.txt": "see TKT-0071", "b.txt": "see TKT-0072", "c.txt": "TKT is a word, and so is 0071"})
    assert bm25("TKT-0071").lines == ["a.txt:1:see TKT-0071"]
    assert bm25("TKT-0073").status == 1


@pytest.mark.parametrize("query", ["save_state_json", "saveStateJson", "state", "SAVESTATEJSON", "state_json"])
def test_an_identifier_is_found_whole_and_by_parts(tree, found, query):
    tree({"a.py": "save_state_json()", "b.py": "other()"})
    assert found(query) == ["a.py"]


def test_parts_must_stand_together_in_order(tree, found):
    tree({"1": "getUserName", "2": "name of the user", "3": "user\nname", "4": "10.0.0.70 7", "5": "at 10.0.0.7:80"})
    assert found("user_name") == ["1"]
    assert found("10.0.0.7") == ["5"]
    assert found('"user name"') == ["3", "1"]


@pytest.mark.parametrize("query", ["connection", '"connection refused"', "temp", "table", "new", r"C:\temp\new"])
def test_a_word_after_a_backslash_is_found_whether_or_not_that_is_an_escape(tree, found, query):
    tree({"a.json": r'{"message": "failed\nconnection refused in C:\temp\new, \tableName"}', "b.json": "{}"})
    assert found(query) == ["a.json"]


def test_digits_on_either_side_of_an_underscore_stay_apart(tree, found):
    tree({"a": "attempt_1_12", "b": "attempt_11_2"})
    assert found("attempt_1_12") == ["a"]


def test_letter_case_never_decides_whether_a_word_is_found(tree, found):
    spellings = [
        "java.net.SocketTimeoutException",
        "JAVA.NET.SOCKETTIMEOUTEXCEPTION",
        "java.net.sockettimeoutexception",
    ]
    tree({str(number): spelling for number, spelling in enumerate(spellings)})
    for query in (*spellings, "SocketTimeoutException"):
        assert sorted(found(query)) == ["0", "1", "2"]


def test_the_spelling_as_typed_ranks_first(tree, found):
    tree({"a": "x getUserName", "b": "x get_user_name", "c": "x GET_USER_NAME"})
    assert [found(query)[0] for query in ("getUserName", "get_user_name", "GET_USER_NAME")] == ["a", "b", "c"]


@pytest.mark.parametrize(
    "query", ["https://example.org/a?b=1", "reason:", '27"', "exit -1", "C++", "[main]", "+x", "a:b", "AND", "it's"]
)
def test_pasted_text_is_a_query(bm25, tree, query):
    tree({"1.txt": f"before {query} after", "2.txt": "c is unrelated" if query == "C++" else "unrelated"})
    outcome = bm25("search", "--", query)
    assert (outcome.status, outcome.lines, outcome.stderr) == (0, [f"1.txt:1:before {query} after"], "")


@pytest.mark.parametrize(
    "text, query",
    [
        ("重启web-gateway后告警消失", "gateway"),
        ("重启web-gateway后告警消失", "告警"),
        ("重启web-gateway后告警消失", "重启web-gateway后"),
        ("请填写身份证号码", "证号"),
        ("请填写身份证号码", "码"),
        ("记忆体与网络设定", "網絡"),
        ("記憶體與網絡設定", "网络"),
        ("Соединение с сервером потеряно", "СЕРВЕРОМ"),
        ("サーバーへの接続がタイムアウトしました", "タイムアウト"),
        ("ｻｰﾊﾞｰが停止", "サーバー"),
        ("서울에서 연결이 끊어졌습니다", "서울"),
        ("\u1109\u1165\u110b\u116e\u11af", "서울"),
        ("การเชื่อมต่อล้มเหลว", "ล้มเหลว"),
        ("सर्वर से संपर्क टूट गया", "संपर्क"),
    ],
)
def test_other_scripts_are_found_even_where_every_word_is_required(tree, found, text, query):
    tree({"a.txt": text, "b.txt": "unrelated"})
    assert found(query) == found(query, require_all=True) == ["a.txt"]


def test_shared_characters_make_a_weak_hit_and_no_required_one(tree, found):
    tree({"word": "请填写身份证号码", "apart": "号召大家保证安全"})
    assert found("证号") == ["word", "apart"]
    assert found("证号", require_all=True) == ["word"]


def test_characters_are_shown_under_their_word(bm25, tree):
    tree({"a.txt": "内存管理很重要"})
    [hit] = Index(tree()).search("内存")
    assert [(term.term, term.word) for term in hit.terms] == [("内存", "内存"), ("内", "内存"), ("存", "内存")]


def test_a_user_dictionary_adds_words_and_changing_it_reindexes(tree, tmp_path):
    root = tree({"a.txt": "我们部署了云枢栈网关"})
    dictionary = tmp_path / "words.txt"

    def words(**options):
        [hit] = Index(root, options=IndexOptions(**options)).search("云枢栈网关")
        return {term.term for term in hit.terms}

    dictionary.write_bytes("云枢栈网关 1000\r\n".encode("utf-8-sig"))
    assert "云枢栈网关" in words(dictionary=str(dictionary))
    assert "云枢栈网关" not in words()
    dictionary.write_text("栈网关 1000\n")
    assert "栈网关" in words(dictionary=str(dictionary))


def test_the_fast_cutter_gives_the_words_that_jieba_does(tmp_path):
    text = (
        "小明硕士毕业于中国科学院计算所，后来负责数据库连接池的性能优化。南京市长江大桥今天早上严重拥堵，请大家绕行。"
    )
    (tmp_path / "empty").write_text("")
    by_jieba = analyze(text, IndexOptions(dictionary=str(tmp_path / "empty")))
    assert [token.term for token in analyze(text)] == [token.term for token in by_jieba]


@pytest.mark.parametrize(
    "text, query, marked",
    [
        ("код ＥＲＲ５０３ here", "err503", "ＥＲＲ５０３"),
        ("a Cafe\u0301 here", "cafe", "Cafe\u0301"),
        ("ü Straße!", "strasse", "Straße"),
        ("the ﬁle", "file", "ﬁle"),
        ("a cafe here", "CAFÉ", "cafe"),
    ],
)
def test_folded_words_are_marked_where_they_stand(tree, text, query, marked):
    [hit] = Index(tree({"a.txt": text})).search(query)
    assert [hit.best_line.data[start:end].decode() for start, end in hit.best_line.matches] == [marked]


def test_a_number_never_matches_inside_a_time_stamp(bm25, tree):
    tree({"app.log": "2026-03-01 10:00:00.503 INFO HTTP 200\n2026-03-01 10:00:01.104 INFO HTTP 200\n"})
    assert bm25("-q", "HTTP 503").status == 1
    assert bm25("503").status == 1
    assert bm25("-q", "HTTP 200").status == 0


def test_stop_words_are_required_where_every_word_is(bm25, tree):
    tree({"a.txt": "found"})
    assert bm25("-q", "not found").status == 1
    assert bm25("-q", "--any", "not found").status == 0


def test_a_query_of_stop_words_ranks_its_passage_first(tree, found):
    tree({"a": "or be not to, to be be", "b": "Well: to be, or not to be, that is the question", "c": "not to be"})
    assert found("to be or not to be")[0] == "b"


def test_the_very_words_rank_first_from_behind_many_others(tree):
    records = ["2026-03-01 09:00:00 file not found\n"] + ["2026-03-01 10:00:00 file found\n"] * 1000
    assert next(iter(Index(tree({"app.log": "".join(records)})).search("file not found"))).line == 1


def test_a_prefix_goes_by_spelling_and_not_by_stem(tree, found):
    tree({"1": "configuration", "2": "configure", "3": "reconfiguration", "4": "loadConfigurations"})
    assert sorted(found("configura*")) == ["1", "4"]
    assert found("load_conf*") == ["4"]
    assert found("zzz*") == []


def test_a_prefix_forgets_the_spellings_of_deleted_files(tree):
    root = tree({"1": "running", "2": "run", "3": "runner", "4": "filler " * 1000})
    Index(root).update()
    (root / "1").unlink()
    scores = [(hit.path, hit.score) for hit in Index(root).search("runn*")]
    Index(root).update(rebuild=True)
    assert [(hit.path, hit.score) for hit in Index(root).search("runn*")] == scores
    assert len(scores) == 1


def test_must_and_not_are_judged_on_the_passage_or_with_l_on_the_file(bm25, tree):
    filler = "filler\n\n" * 100
    tree({"near": "alpha beta", "far": f"alpha\n{filler}beta", "alone": "alpha", "code": "alpha ORA-1 beta 2"})

    def paths(*flags):
        return sorted({line.partition(":")[0] for line in bm25(*flags).lines})

    assert paths("alpha", "--must", "beta") == paths("alpha beta", "--and") == ["code", "near"]
    assert paths("alpha", "--must", "beta", "-l") == paths("alpha beta", "--and", "-l") == ["code", "far", "near"]
    assert paths("alpha", "--not", "beta") == ["alone", "far"]
    assert paths("alpha", "--not", "beta", "-l") == ["alone"]
    assert paths("alpha", "--not", "ORA-2") == paths("alpha", "--not", "ORA-2", "-l") == paths("alpha")
    assert paths("alpha", "--not", "ORA-1") == paths("alpha", "--not", "ORA-1", "-l") == ["alone", "far", "near"]


def test_a_query_past_the_limit_is_refused(bm25, tree):
    tree({"a.txt": "word"})
    outcome = bm25("word " * 10_000)
    assert outcome.status == 2
    assert "limit is 32,768" in outcome.stderr


def test_an_id_in_a_log_is_found_whole_by_its_start_and_by_any_piece(bm25, tree):
    records = [f"2026-03-01 10:00:00 INFO request={number * 0x9E3779B97F:012X} done\n" for number in range(1, 3000)]
    tree({"app.log": "".join(records)})
    wanted = [f"app.log:1999:{records[1998].strip()}"]
    request = f"{1999 * 0x9E3779B97F:012x}"
    assert bm25(request).lines == bm25(request[:8] + "*").lines == bm25("-Fi", request[3:10]).lines == wanted


@pytest.mark.parametrize("name", ["notes.txt", "app.log"])
@pytest.mark.parametrize("size", [40, 64, 128])
@pytest.mark.parametrize("start", ["abc1234", "1234abc", "60c", "a1b2c3d", "0xabc123"])
def test_any_start_of_a_hash_finds_it(tree, found, name, size, start):
    digest = (start + "9f" * 64)[: size + 2 * start.startswith("0x")]
    tree({name: f"2026-03-01 10:00:00 INFO commit {digest}\n", "other": "commit " + "f" + digest[1:-1]})
    assert found(start + "*") == found(f"commit-{start}*", require_all=True) == found(digest + "*") == [name]


def test_a_prefix_of_hexadecimal_digits_still_finds_parts(tree, found):
    tree({"1": "cafe_12", "2": "Cafe123", "3": "cafe 2"})
    assert sorted(found("cafe1*")) == ["1", "2"]


@pytest.mark.parametrize("keep", [0, 100])
def test_a_damaged_table_of_traditional_characters_is_made_again(bm25, tree, keep):
    tree({"a": "内存", "b": "連線"})
    assert bm25("內存").lines == bm25("內存").lines == ["a:1:内存"]
    table = Path(os.environ["BM25_CACHE_DIR"], "simplified-chinese")
    sound = table.read_bytes()
    table.write_bytes(sound[:keep])
    assert bm25("连线 內存", "-l", "--sort", "path", "--any").lines == ["a", "b"]
    assert table.read_bytes() == sound


@pytest.mark.parametrize(
    ("group", "query"), [("oom,out of memory", "oom"), ("内存,记忆体", "内存"), ("memory,内存", "memory")]
)
def test_a_synonym_may_have_several_words_or_be_chinese(bm25, tree, group, query):
    first, second = group.split(",")
    tree({"a": first, "b": f"x {second} y", "c": "of out"})
    hits = bm25(query, "--json", env={"BM25_SYNONYMS": group}).hits
    assert {hit["path"]: hit["matches"][0]["text"] for hit in hits} == {"a": first, "b": second}


def test_a_prefix_finds_a_hash_that_is_too_long_for_the_vocabulary(bm25, tree):
    tree({"a": "sum 3fa9c1" + "7e" * 61, "b": "sum 3fa0c1" + "7e" * 61})
    assert bm25("3fa9c1*", "-l").lines == ["a"]
