"""The templates that ship: `forward_pass.py` holds the template `forward-pass`, and so on."""
