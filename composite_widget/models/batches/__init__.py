"""Providers' batch jobs: the same calls at half price, answered within a day."""
