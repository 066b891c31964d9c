"""Questions for an LMS's own quizzes. What its marking cannot do is reported, by question."""

from grader.files.exports import moodle, qti, qti_items

# Each writes a run, and says what was left out of it.
WRITERS = {"moodle": moodle.write, "qti": qti.write}
# Each cuts a variant down to what the format can mark.
FITS = {"moodle": moodle.fit, "qti": qti_items.fit}
