"""Webhooks, LTI, and the loop that delivers grades."""
