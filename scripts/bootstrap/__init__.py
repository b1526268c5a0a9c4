"""Set-up code shared by the entry scripts. It uses only the standard library of Python 3.8."""

import sys

# This file must parse on every Python. Version 3.8 is the oldest on which pip can install uv.
if sys.version_info < (3, 8):  # noqa: UP036
    sys.exit("This Python is too old. Install a current one from python.org, and try again.")
