"""The code that semble's queries were labelled on.

`python -m benchmarks.code_corpora FOLDER` fetches it with pip, npm and apt-get (which needs Debian 12's deb-src lines).
The labels are the files in benchmarks/annotations of https://github.com/MinishLab/semble.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.judgments import Collection


class Corpus(NamedTuple):
    registry: str
    package: str
    folder: str  # a glob for the part of the package that is searched
    labelled_as: str  # what the labels call that folder


# semble's authors publish a figure for these.
PUBLISHED = {
    "aiohttp": Corpus("pypi", "aiohttp==3.14.5", "aiohttp", "aiohttp/"),
    "axios": Corpus("npm", "axios@1.23.0", "package/lib", "lib/"),
    "click": Corpus("pypi", "click==8.3.2", "click", "src/click/"),
    "express": Corpus("npm", "express@5.2.1", "package/lib", "lib/"),
    "fastapi": Corpus("pypi", "fastapi==0.170.9", "fastapi", "fastapi/"),
    "flask": Corpus("pypi", "flask==3.1.3", "flask", "src/flask/"),
    "httpx": Corpus("pypi", "httpx==0.29.0", "httpx", "httpx/"),
    "pydantic": Corpus("pypi", "pydantic==2.14.4", "pydantic", "pydantic/"),
    "redux": Corpus("npm", "redux@5.0.1", "package/src", "src/"),
    "requests": Corpus("pypi", "requests==2.33.1", "requests", "src/requests/"),
    "starlette": Corpus("pypi", "starlette==1.11.2", "starlette", "starlette/"),
    "trpc": Corpus("npm", "@trpc/server@11.37.2", "package/src", "packages/server/src/"),
    "zod": Corpus("npm", "zod@4.3.6", "package/src", "packages/zod/src/"),
}
OTHER_LANGUAGES = {
    "commons-lang": Corpus("debian source", "libcommons-lang3-java", "*/src/main/java", "src/main/java/"),
    "curl": Corpus("debian source", "curl", "*/lib", "lib/"),
    "guzzle": Corpus("debian", "php-guzzlehttp-guzzle", "usr/share/php/GuzzleHttp", "src/"),
    "nlohmann-json": Corpus("debian source", "nlohmann-json3", "*/include/nlohmann", "include/nlohmann/"),
    "redis": Corpus("debian source", "redis", "*/src", "src/"),
    "sinatra": Corpus("debian source", "ruby-sinatra", "*/lib", "lib/"),
    "tokio": Corpus("debian source", "rust-tokio", "*/src", "tokio/src/"),
}
# Fit no weight to these: they tell how the ranking does on code that it was not made for.
HELD_OUT = {
    "abseil-cpp": Corpus("debian source", "abseil", "*/absl", "absl/"),
    "aeson": Corpus("debian source", "haskell-aeson", "*/src/Data/Aeson", "src/Data/Aeson/"),
    "chi": Corpus("debian source", "golang-github-go-chi-chi", "*", ""),
    "cobra": Corpus("debian source", "golang-github-spf13-cobra", "*", ""),
    "gin": Corpus("debian", "golang-github-gin-gonic-gin-dev", "usr/share/gocode/src/github.com/gin-gonic/gin", ""),
    "libuv": Corpus("debian source", "libuv1", "*/src", "src/"),
    "monolog": Corpus("debian", "php-monolog", "usr/share/php/Monolog", "src/Monolog/"),
    "rack": Corpus("debian", "ruby-rack", "usr/**/lib/rack", "lib/rack/"),
    "xmonad": Corpus("debian source", "xmonad", "*/src/XMonad", ""),
}
CORPORA = PUBLISHED | OTHER_LANGUAGES | HELD_OUT

# The command that downloads a package, and a glob for the archive that it leaves.
_DOWNLOADS = {
    "pypi": ([sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"], "*.whl"),
    "npm": (["npm", "pack", "--silent"], "*.tgz"),
    "debian source": (["apt-get", "source", "--download-only"], "*.orig.tar.?z"),
    "debian": (["apt-get", "download"], "*.deb"),
}


def fetch(corpus: Corpus, target: Path) -> bool:
    command, pattern = _DOWNLOADS[corpus.registry]
    with tempfile.TemporaryDirectory() as scratch:
        if subprocess.run([*command, corpus.package], cwd=scratch, check=False).returncode:
            print(f"{corpus.package} could not be downloaded, and is left out", file=sys.stderr)
            return False
        archive, unpacked = next(Path(scratch).glob(pattern)), Path(scratch, "unpacked")
        if archive.suffix == ".deb":
            subprocess.run(["dpkg-deb", "--extract", archive, unpacked], check=True)
        else:
            shutil.unpack_archive(archive, unpacked, "zip" if archive.suffix == ".whl" else None)
        shutil.move(next(unpacked.glob(corpus.folder)), target)
    return True


def code_collections(labels: Path, code: Path) -> Iterator[Collection]:
    """Labelled files that this version of a package lacks are left out, as are queries with none left."""
    for name, corpus in CORPORA.items():
        if not ((code / name).is_dir() and (labels / f"{name}.json").is_file()):
            continue
        queries = []
        for entry in json.loads((labels / f"{name}.json").read_text(encoding="utf-8")):
            targets = [*entry["relevant"], *entry.get("secondary", ())]
            paths = [(each if isinstance(each, str) else each["path"]) for each in targets]
            paths = [path.removeprefix(corpus.labelled_as) for path in paths]
            if gains := {path: 1 for path in paths if (code / name / path).exists()}:
                queries.append((entry["query"], gains))
        yield Collection(name, code / name, queries)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    fetched = [(folder / name).exists() or fetch(corpus, folder / name) for name, corpus in CORPORA.items()]
    sys.exit(0 if all(fetched) else 1)


if __name__ == "__main__":
    main()
