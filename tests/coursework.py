"""A course to test with, and answers worked out apart from the engine."""

import math

from grader import sets
from grader.records.assignments import closing, editing, extensions, problem_sets, revisions
from grader.records.attempts import attempts, drafts, submissions, views
from tests.engine.chapter import GIVEN

TRACE = {
    "template": "forward-pass",
    "params": {"sizes": "2-2-1", "hidden": "sigmoid", "output": "sigmoid"},
    "points": 8,
}
# In about one drawn network in 100, a slip's later values meet the key by luck. In this one they do not.
PINNED_TRACE = {"template": "forward-pass", "given": GIVEN, "points": 8}
REASON = {"template": "why-nonlinear"}
SUM = {"text": "What is 20 + 12?", "answer": 32, "points": 2}
CHOICE = {"text": "Which is linear?", "choices": ["ReLU", "identity", "tanh"], "answer": "identity"}
NONSENSE = {"z1": "9, 9"}


def trace(given, forget_first_bias=False, places=4):
    """A sigmoid network's trace, as a student would type it."""
    values, answers = given["x"], {}
    for n, layer in enumerate(given["layers"], 1):
        biases = [0] * len(layer["b"]) if forget_first_bias and n == 1 else layer["b"]
        rows = zip(layer["W"], biases, strict=True)
        sums = [sum(w * a for w, a in zip(row, values, strict=True)) + b for row, b in rows]
        values = [1 / (1 + math.exp(-z)) for z in sums]
        answers[f"z{n}"] = ", ".join(f"{z:.{places}f}" for z in sums)
        output = "y_hat" if n == len(given["layers"]) else f"a{n}"
        answers[output] = ", ".join(f"{a:.{places}f}" for a in values)
    return answers


def reason(given, right=True):
    """Of the reasons for a nonlinear activation, these four say that the layers would collapse."""
    return {"reason": next(id_ for id_ in given["options"] if (id_ in ("r2", "r6", "r10", "r13")) == right)}


class Classroom:
    """One course with an instructor, driven through the use cases at the test's clock."""

    def __init__(self, make):
        self.make, self.db, self.clock = make, make.db, make.clock
        self.course = make.course()
        self.teacher = make.instructor(self.course).person

    def plan(self, *questions, **settings):
        return sets.parse({"title": "Quiz", "questions": list(questions or [TRACE]), **settings})

    def set(self, *questions, **settings):
        return problem_sets.create(self.db, self.course, self.plan(*questions, **settings), self.clock.now)

    def exam(self, *questions, **settings):
        return self.set(*questions, **{"kind": "exam", "time_limit_minutes": 60} | settings)

    def edit(self, problem_set, *questions, reworded=None, **settings):
        plan = self.plan(*questions, **settings)
        self.change(problem_set, editing.edit(problem_set, lambda _present: plan, reworded))

    def change(self, problem_set, change):
        revisions.apply(self.db, self.teacher, problem_set, change, self.clock.now)

    def start(self, problem_set, student=None, **options):
        student = student or self.make.student(self.course)
        return attempts.start(self.db, problem_set, student, self.clock.now, **options)

    def fresh(self, attempt):
        return attempts.find(self.db, attempt.id)

    def view(self, attempt):
        return views.student_view(self.db, self.fresh(attempt), self.clock.now)

    def given(self, attempt, number=1):
        return self.view(attempt).questions[number - 1].variant.given

    def right(self, attempt, number=1):
        return trace(self.given(attempt, number))

    def slip(self, attempt, number=1):
        """Wrong in the first part alone, and so worth three quarters."""
        return trace(self.given(attempt, number), forget_first_bias=True)

    def submit(self, attempt, answers, number=1, **options):
        return submissions.submit(self.db, self.fresh(attempt), number, answers, self.clock.now, **options)

    def draft(self, attempt, answers, number=1, **options):
        return drafts.save_draft(self.db, self.fresh(attempt), number, answers, self.clock.now, **options)

    def hand_in(self, attempt):
        attempts.hand_in(self.db, self.fresh(attempt), self.clock.now)

    def extend(self, attempt, **extension):
        attempt = self.fresh(attempt)
        wanted = extensions.Extension(**extension)
        extensions.extend(self.db, self.teacher, attempt.problem_set, attempt.student, wanted, self.clock.now)

    def close(self, problem_set):
        self.change(problem_set, closing.close)

    def release(self, problem_set):
        self.change(problem_set, closing.release)

    def points(self, attempt):
        """What the gradebook holds, whether or not the student may see it."""
        return self.fresh(attempt).record.points
