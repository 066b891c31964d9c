"""The least that NumPy, Flask and SQLAlchemy can do with the same input. It imports nothing of ours.

    python bare.py draw COUNT    3-4-2 networks with their keys, none of them screened
    python bare.py grade         right or wrong for each part of each line of standard input

`application(path)` stores what is posted to it, durably and unmarked.
"""

import json
import sys
from itertools import pairwise

import numpy as np

SIZES = (3, 4, 2)


def work_out(given):
    values = np.array(given["x"])
    for layer in given["layers"]:
        sums = np.dot(layer["W"], values) + layer["b"]
        values = 1 / (1 + np.exp(-sums))
        yield from (sums, values)


def draw(seed):
    generator = np.random.default_rng(seed)

    def tenths(*shape):
        return (generator.integers(-9, 10, shape) / 10).tolist()

    layers = [{"W": tenths(outputs, inputs), "b": tenths(outputs)} for inputs, outputs in pairwise(SIZES)]
    given = {"x": tenths(SIZES[0]), "layers": layers}
    return {"given": given, "key": [part.tolist() for part in work_out(given)]}


def grade(work):
    typed = {part: np.array(text.split(","), float) for part, text in work["answers"].items()}
    keys = work_out(work["given"])
    return {part: np.allclose(numbers, next(keys), rtol=0, atol=0.001) for part, numbers in typed.items()}


def application(path):
    """A request reads who is asking and their attempt, and writes an answer and an event."""
    import flask
    import sqlalchemy as sa
    from sqlalchemy import orm

    class Base(orm.DeclarativeBase):
        pass

    class Record(Base):
        __tablename__ = "records"
        id = orm.mapped_column(sa.Integer, primary_key=True)
        content = orm.mapped_column(sa.JSON)

    engine = sa.create_engine(f"sqlite:///{path}", connect_args={"isolation_level": None, "timeout": 60})

    @sa.event.listens_for(engine, "connect")
    def be_durable(connection, _record):
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")

    @sa.event.listens_for(engine, "begin")
    def lock(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    Base.metadata.create_all(engine)
    engine.dispose()
    app = flask.Flask(__name__)

    @app.get("/healthz")
    def health():
        return "ok"

    @app.post("/answers")
    def store():
        with orm.Session(engine) as db:
            for id_ in (1, 2):
                db.get(Record, id_)
            db.add_all([Record(content=flask.request.json), Record(content={})])
            db.commit()
        return {"stored": True}, 201

    return app


if __name__ == "__main__":
    if sys.argv[1] == "draw":
        results = map(draw, range(int(sys.argv[2])))
    else:
        results = map(grade, map(json.loads, sys.stdin))
    for result in results:
        print(json.dumps(result))
