"""The database's models, and the use cases that pages, API and commands share."""
