"""For a WSGI server of your own: `gunicorn wsgi:app`, with `grader worker` running beside it."""

from grader.web import logs
from grader.web.app import create_app

logs.to_standard_error()
app = create_app()
