"""Published test suites, whose files cover many algorithms and state their cases in other terms.

Each reader finds a test's values, and `symmetric` and `curves` turn those into saltpan's cases.
"""
