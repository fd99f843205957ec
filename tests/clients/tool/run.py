"""Runs the named unittest modules or classes. Exits with 77 if all their tests were skipped."""

import sys
import unittest

result = unittest.main(module=None, exit=False, verbosity=2).result
if not result.wasSuccessful():
    sys.exit(1)
sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
