"""The composite form, with its model picker and Test Evaluation."""
