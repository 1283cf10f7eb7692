import sqlite3
import zlib
from contextlib import closing


def everything_in(home):
    """The text of every file in a home, and of the pages that its store keeps compressed."""
    texts = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        texts += [
            zlib.decompress(body) for (body,) in db.execute("SELECT snapshot FROM pages") if body
        ]
    return b"\n".join(texts).decode(errors="replace")
