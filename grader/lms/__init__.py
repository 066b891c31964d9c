"""Talking to other systems: webhooks in both directions, LTI 1.3, and the loop that delivers to them."""
