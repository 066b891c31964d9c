"""For a WSGI server of your own: `gunicorn wsgi:app`, with `grader worker` running beside it."""

from grader.web.app import create_app

app = create_app()
