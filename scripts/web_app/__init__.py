"""The steps of `scripts/build_web_app.py`, which run on the project's Python."""
