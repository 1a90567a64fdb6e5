"""Uses `view`'s page in Chromium as a person would, and checks what it shows.

Usage: view_page.py BINARY MODULE.CASE [ARGUMENT...]
The cases are in `view_cases`. Each also fails on an error in the page, or a request to another server.
"""

import sys
from importlib import import_module

module, case = sys.argv[2].split(".")
getattr(import_module(f"view_cases.{module}"), case)(*sys.argv[3:])
