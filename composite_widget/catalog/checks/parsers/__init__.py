"""Parsers, and the child process that limits their time.

That process imports these modules, so they import nothing else of this package.
"""
