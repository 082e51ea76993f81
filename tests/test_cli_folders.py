import os

import platformdirs
import pytest

from bm25cli.folders import cache_folder, config_file


@pytest.mark.parametrize("value", [None, "", "relative/folder", "/some/folder", "/some/folder/"])
def test_folders_agree_with_platformdirs(monkeypatch, tmp_path, value):
    monkeypatch.delenv("BM25_CACHE_DIR")
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        if value is None:
            monkeypatch.delenv(name)
        else:
            monkeypatch.setenv(name, value.replace("/some", str(tmp_path)))
    assert cache_folder() == platformdirs.user_cache_dir("bm25cli", appauthor=False)
    assert os.path.dirname(config_file()) == platformdirs.user_config_dir("bm25cli", appauthor=False)


def test_the_variable_chooses_the_cache_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BM25_CACHE_DIR", "indexes")
    assert cache_folder() == str(tmp_path / "indexes")
