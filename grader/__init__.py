"""Quizzes and fair automatic marking for how neural networks compute."""
