"""A question's one description as HTML with MathML, SVG, Typst or plain text."""
